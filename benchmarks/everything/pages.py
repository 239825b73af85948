"""Times each dashboard page in Chromium until it has loaded, while views are being collected."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from app.accounts.sites import Site
from app.base.database import transaction
from benchmarks.everything.routes import all_routes, is_page, link_secret, new_member, owner_session
from benchmarks.everything.site import WATCHED
from benchmarks.everything.tables import print_heading, print_row
from benchmarks.load.installation import serving
from benchmarks.load.meters import Cpu, take_peak_mb
from benchmarks.reports import new_views
from tests.app.dashboard.browser import tab
from tests.tracker.reader import launch_chromium

ROUNDS = 3
PARAMETERS = {"/ui/article": f"id={WATCHED}"}
SLICES = [
    "/ui/articles?by=tags&compare=1",
    "/ui/articles?country=GB&segment=subscriber&section=Section+0",
    f"/ui/article?id={WATCHED}&device=mobile",
]
OPENED_FIRST = ["/ui", "/ui/article", "/ui/reading/media", "/ui/quality/behaviour"]
TIMING = "performance.getEntriesByType('navigation')[0].toJSON()"


def time_pages(site: Site) -> None:
    with launch_chromium() as chromium:
        print_heading("Pages, in ms (target: 500)", "first", "median", "server", "CPU", "peak MB")
        with _dashboard(chromium) as (page, pid, url), new_views(url, site):
            for path in [route.split()[1] for route in all_routes() if is_page(route)] + SLICES:
                first, cpu = _load(page, site, path)[0], Cpu(pid)
                loaded, served = zip(*(_load(page, site, path) for _ in range(ROUNDS)), strict=True)
                used = cpu.used()
                spent = 1000 * (used["web"] + used["PostgreSQL"]) / ROUNDS
                times = (first, median(loaded), median(served), spent)
                print_row(path[:48], *times, take_peak_mb(pid))

        print_heading("The first page after `serve` starts, in ms", "start", "page", "peak MB")
        for path in OPENED_FIRST:
            start = time.perf_counter()
            with _dashboard(chromium) as (page, pid, _):
                ready = 1000 * (time.perf_counter() - start)
                print_row(path, ready, _load(page, site, path)[0], take_peak_mb(pid))


@contextmanager
def _dashboard(chromium: Any) -> Iterator[tuple[Any, int, str]]:
    """A tab with an empty cache, and the process and URL of a new server."""
    with transaction() as conn:
        session = owner_session(conn)
    with (
        serving() as (server, port),
        tab(chromium, url := f"http://127.0.0.1:{port}", session) as page,
    ):
        yield page, server.pid, url


def _load(page: Any, site: Site, path: str) -> tuple[float, float]:
    """Milliseconds until the page has loaded, and until the server answered."""
    if "{secret}" in path:
        with transaction() as conn:
            path = path.format(secret=link_secret(conn, new_member(conn, site)))
    url = f"{path}{'&' if '?' in path else '?'}site={site.domain}&{PARAMETERS.get(path, '')}"
    if not (reply := page.goto(url, timeout=0)).ok:
        raise SystemExit(f"{url}: {reply.status}")
    timing = page.evaluate(TIMING)
    return timing["loadEventEnd"], timing["responseStart"] - timing["requestStart"]
