"""Holds what was counted against what was acknowledged, and against a count without faults."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from secrets import token_hex
from typing import Any

from fastapi.testclient import TestClient
from psycopg.conninfo import make_conninfo

from app.accounts.sites import list_sites
from app.base.database import connect, database_url, one, transaction
from app.collect.inbox import deliver
from app.pageviews.open_views import SILENCE
from app.pageviews.worker import drain
from app.reports.compaction import settle_site
from app.server.api import create_api
from benchmarks.faults.ledger import Ledger
from benchmarks.load.installation import create_site, environment

REPORTS = ("totals", "series", "levels", "breakdown?by=source", "breakdown?by=country")
SUMS = {
    "teasers": """SELECT key, day, surface, position, impressions, clicks, ms
                  FROM teaser_sums JOIN link_targets ON id = target_id WHERE impressions <> 0""",
    "link clicks": """SELECT url, key, period, country, clicks FROM link_clicks
                      JOIN articles ON articles.id = source_id
                      JOIN link_targets ON link_targets.id = target_id""",
}


def audit(ledger: Ledger, token: str) -> list[str]:
    """What is wrong. Call it once the collectors and workers have stopped."""
    drain()
    with transaction() as conn:
        conn.execute("UPDATE open_views SET seen_at = seen_at - %s", [SILENCE])
    drain()
    with transaction() as conn:
        views = conn.execute("SELECT id, seq, started_at, reader, device, country FROM views")
        views = views.fetchall()
        set_aside = one(conn, "SELECT count(*) FROM set_aside").count

    times = Counter(view.id.hex for view in views)
    counted = {view.id.hex: view.seq for view in views}
    faults = {
        "replies that are neither 204 nor 503": sum(
            number for status, number in ledger.statuses.items() if status not in (0, 204, 503)
        ),
        "beacons set aside": set_aside,
        "views counted twice": sum(number > 1 for number in times.values()),
        "acknowledged beacons lost": sum(
            counted.get(view, -1) < seq for view, seq in ledger.acknowledged.items()
        ),
    }
    reported = _reports(token)
    with _empty_database() as other_token:
        _count_again(ledger, views)
        expected = _reports(other_token)
    return [f"{number} {fault}" for fault, number in faults.items() if number] + [
        f"{name} differs from its recomputation"
        for name in sorted(reported.keys() | expected.keys())
        if reported.get(name) != expected.get(name)
    ]


def _count_again(ledger: Ledger, views: list[Any]) -> None:
    """From each view's last counted beacon, as it was sent."""
    with transaction() as conn:
        [site] = list_sites(conn)
        rows = [
            ledger.sent[view.id.hex][view.seq].inbox_row(
                site.id, view.started_at.timestamp(), view.reader, view.device, view.country
            )
            for view in views
        ]
        deliver(conn, rows)
        conn.execute("UPDATE inbox SET ended = true")
    drain()


def _reports(token: str) -> dict[str, Any]:
    with transaction() as conn:
        [site] = list_sites(conn)
        found: dict[str, Any] = {name: sorted(conn.execute(sql)) for name, sql in SUMS.items()}
        ids = [row.public_id for row in conn.execute("SELECT public_id FROM articles")]
    settle_site(site.id)
    client = TestClient(create_api(), headers={"Authorization": f"Bearer {token}"})
    paths = [f"/reports/{name}" for name in REPORTS] + [f"/articles/{id}/engagement" for id in ids]
    for path in paths:
        # The order of a sum moves its last digits.
        reply = client.get(path).raise_for_status()
        found[path] = reply.json(parse_float=lambda text: f"{float(text):.7g}")
    return found


@contextmanager
def _empty_database() -> Iterator[str]:
    name = f"recount_{token_hex(6)}"
    with connect(autocommit=True) as conn:
        conn.execute(f"CREATE DATABASE {name}")
        try:
            with environment(DATABASE_URL=make_conninfo(database_url(), dbname=name)):
                yield create_site()
        finally:
            conn.execute(f"DROP DATABASE {name} WITH (FORCE)")
