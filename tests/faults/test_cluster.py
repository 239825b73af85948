"""Recomputing on a real Dask scheduler."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from random import Random

from app.accounts.sites import SiteChange, add_site, change_site
from app.base.database import connect, one
from app.pageviews.restating import recompute
from app.pageviews.worker import drain
from tests.beacons import beacon, receive
from tests.conftest import environment
from tests.dask_cluster import dask_cluster
from tests.processes import wait_for

DAYS = 8


def test_with_one_of_two_workers_killed_it_gives_the_local_result(conn, site, client_as, configure):
    twin, random = add_site(conn, "twin.example"), Random(0)
    for day in range(DAYS):
        readings = [[(y, random.randint(1, 9)) for y in range(0, 2400, 600)] for _ in range(30)]
        for each in (site, twin):
            views = (beacon(stops, url=f"https://{each.domain}/a1") for stops in readings)
            receive(each, *views, at=datetime(2026, 3, 1, tzinfo=UTC) + timedelta(day))
    drain()

    def reports(of):
        client = client_as(of, "viewer")
        [article] = client.get("/articles").json()["articles"]
        engagement = client.get(f"/articles/{article['id']}/engagement").json()
        return engagement | {"article": None}, client.get("/reports/series").json()

    before = reports(site)
    site, twin = (change_site(conn, s, SiteChange(bounce_seconds=18)) for s in (site, twin))
    recompute(twin)

    with ExitStack() as stack:
        # The workers have none of our settings.
        with environment(DATABASE_URL=None):
            cluster = stack.enter_context(dask_cluster())
        configure(dask_scheduler=cluster.address)
        with ThreadPoolExecutor(1) as pool, connect() as obstacle:
            # Both workers get stuck in the middle of a day.
            obstacle.execute("LOCK article_sums")
            recomputing = pool.submit(recompute, site)
            stuck = """SELECT count(*) FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock'"""
            wait_for(lambda: recomputing.done() or one(conn, stuck).count == 2)
            cluster.workers[0].process.kill()
        assert recomputing.result() == 30 * DAYS

    assert reports(site) == reports(twin) != before
