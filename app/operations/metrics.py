"""Figures for Prometheus. All come from the database, so any process answers for them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.utils import floatToGoString

from app.accounts.sites import Site, list_sites
from app.base.database import Connection
from app.base.job_recovery import running_workers
from app.collect.intake import COMMIT_BUCKETS
from app.collect.refusals import STATUS, Outcome
from app.pageviews.backlog import backlog

JOB_STATES = {"todo": "waiting", "doing": "running", "failed": "failed"}


def metrics_text(conn: Connection, sites: Sequence[Site]) -> bytes:
    """What belongs to no site is shown only to those who may see every site."""
    return generate_latest(_Figures(conn, sites, len(sites) == len(list_sites(conn))))


@dataclass(frozen=True)
class _Figures:
    conn: Connection
    sites: Sequence[Site]
    sees_all: bool

    def collect(self) -> Iterator[Metric]:
        yield from self._beacons()
        yield self._commit_times()
        yield from self._backlog()
        yield self._jobs()
        yield GaugeMetricFamily("readgauge_workers", "Running workers.", running_workers(self.conn))

    def _beacons(self) -> Iterator[Metric]:
        domains = {site.id: site.domain for site in self.sites} | ({0: ""} if self.sees_all else {})
        rows = self.conn.execute(
            """SELECT coalesce(site_id, 0) AS site_id, outcome, sum(beacons)::bigint FROM intake
               WHERE coalesce(site_id, 0) = ANY(%s) GROUP BY 1, 2""",
            [list(domains)],
        )
        counts = {(row.site_id, row.outcome): row.sum for row in rows}
        accepted = CounterMetricFamily(
            "readgauge_beacons_accepted", "Beacons committed.", labels=["site"]
        )
        refused = CounterMetricFamily(
            "readgauge_beacons_refused", "Beacons refused or left out.", labels=["site", "reason"]
        )
        for site_id, domain in domains.items():
            if site_id:
                accepted.add_metric([domain], counts.get((site_id, Outcome.ACCEPTED), 0))
            for reason in STATUS:
                refused.add_metric([domain, reason.value], counts.get((site_id, reason), 0))
        yield accepted
        yield refused

    def _commit_times(self) -> Metric:
        rows = self.conn.execute("SELECT * FROM commit_times").fetchall()
        return HistogramMetricFamily(
            "readgauge_commit_seconds",
            "The time that a group of beacons took to commit.",
            buckets=[
                (floatToGoString(bound), sum(r.commits for r in rows if r.up_to_seconds <= bound))  # type: ignore[no-untyped-call]
                for bound in COMMIT_BUCKETS
            ],
            sum_value=sum(row.seconds for row in rows),
        )

    def _backlog(self) -> Iterator[Metric]:
        backlogs = {site.domain: backlog(self.conn, site) for site in self.sites}
        for name, field, meaning in (
            ("lag_seconds", "lag_seconds", "How long the oldest beacon has waited for a worker."),
            ("beacons_waiting", "beacons", "Beacons that wait for a worker."),
            ("beacons_set_aside", "set_aside", "Beacons on which the worker failed."),
        ):
            gauge = GaugeMetricFamily(f"readgauge_{name}", meaning, labels=["site"])
            for domain, figures in backlogs.items():
                gauge.add_metric([domain], getattr(figures, field))
            yield gauge

    def _jobs(self) -> Metric:
        counts = dict(
            self.conn.execute(
                """SELECT status::text, count(*) FROM procrastinate_jobs
                   WHERE %s OR args ->> 'site_id' = ANY(%s) GROUP BY status""",
                [self.sees_all, [str(site.id) for site in self.sites]],
            )
        )
        gauge = GaugeMetricFamily("readgauge_jobs", "Background jobs.", labels=["state"])
        for status, state in JOB_STATES.items():
            gauge.add_metric([state], counts.get(status, 0))
        return gauge
