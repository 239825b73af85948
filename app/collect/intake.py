"""Counts what became of beacons, for admins and for metrics. The counts are not transactional."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from math import inf

from pydantic import BaseModel

from app.accounts.sites import Site
from app.base.database import Connection
from app.base.text import storable
from app.collect.refusals import Outcome

COMMIT_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, inf)
# Hosts are public input, so only so many are told apart.
MAX_HOSTS = 200

Key = tuple[int, Outcome, str]
"""The site's id or 0, the outcome, the host."""


@dataclass
class Intake:
    """One collector's counts since it last saved them."""

    beacons: Counter[Key] = field(default_factory=Counter)
    details: dict[Key, str] = field(default_factory=dict)
    commits: list[float] = field(default_factory=list)

    def count(self, site_id: int, outcome: Outcome, detail: str = "", host: str = "") -> None:
        key = (site_id, outcome, host)
        if host and len(self.beacons) >= MAX_HOSTS and key not in self.beacons:
            key = (site_id, outcome, "")
        self.beacons[key] += 1
        self.details[key] = detail

    def save(self, conn: Connection) -> None:
        for key, beacons in sorted(self.beacons.items()):
            site_id, outcome, host = key
            conn.execute(
                """INSERT INTO intake
                   SELECT (SELECT id FROM sites WHERE id = %(site)s), today, %(outcome)s,
                          CASE WHEN count(*) < %(most)s OR bool_or(host = %(host)s)
                               THEN %(host)s ELSE '' END,
                          %(beacons)s, now(), %(detail)s
                   FROM (SELECT (now() AT TIME ZONE 'UTC')::date AS today) AS clock
                   LEFT JOIN intake ON coalesce(site_id, 0) = %(site)s AND day = today
                   GROUP BY today
                   ON CONFLICT (coalesce(site_id, 0), day, outcome, host) DO UPDATE
                   SET beacons = intake.beacons + excluded.beacons,
                       last_at = excluded.last_at, last_detail = excluded.last_detail""",
                {
                    "site": site_id,
                    "outcome": outcome.value,
                    "host": host,
                    "most": MAX_HOSTS,
                    "beacons": beacons,
                    "detail": storable(self.details.get(key, "")),
                },
            )
        buckets: dict[float, list[float]] = {}
        for seconds in sorted(self.commits):
            bucket = COMMIT_BUCKETS[bisect_left(COMMIT_BUCKETS, seconds)]
            buckets.setdefault(bucket, []).append(seconds)
        for bucket, times in buckets.items():
            conn.execute(
                """INSERT INTO commit_times VALUES (%s, %s, %s) ON CONFLICT (up_to_seconds)
                   DO UPDATE SET commits = commit_times.commits + excluded.commits,
                                 seconds = commit_times.seconds + excluded.seconds""",
                [bucket, len(times), sum(times)],
            )


class IntakeRow(BaseModel):
    outcome: Outcome
    host: str
    beacons: int
    last_at: datetime
    last_detail: str


def recent_intake(conn: Connection, site: Site | None, days: int = 7) -> list[IntakeRow]:
    """A site's beacons by outcome. With no site: those that named none, or could not be read."""
    rows = conn.execute(
        """SELECT outcome, host, sum(beacons) AS beacons, max(last_at) AS last_at,
                  (array_agg(last_detail ORDER BY day DESC))[1] AS last_detail
           FROM intake
           WHERE coalesce(site_id, 0) = %s AND day > (now() AT TIME ZONE 'UTC')::date - %s
           GROUP BY outcome, host ORDER BY beacons DESC, outcome, host LIMIT %s""",
        [site.id if site else 0, days, MAX_HOSTS],
    )
    return [IntakeRow.model_validate(row, from_attributes=True) for row in rows]
