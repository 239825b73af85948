"""Times every report over HTTP, on a site of simulated views, while collection goes on.

    python -m benchmarks.reports          a million views of 3,000 articles in 30 days
    python -m benchmarks.reports 12m      12 million of 50,000 articles in a year
    python -m benchmarks.reports 240m     the facts of 240 million; needs 27 GB of disk

It uses a throw-away installation. With --reuse it takes the one that the environment names, and
fills the site reports.example there unless that exists.
"""

import argparse
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from random import Random
from typing import Any

import httpx
import numpy as np

from app.accounts.roles import Role
from app.accounts.sites import Site, add_site, get_site
from app.accounts.tokens import create_token
from app.base.database import connect, one, transaction
from app.base.errors import NotFound
from app.base.schema import migrate
from app.demo.newsroom import DAY
from app.demo.readers import simulate_views
from app.demo.scrolling import Story
from app.reports.layouts import FACTS, SUMMARIES
from app.reports.patterns import train_patterns
from benchmarks.load.installation import installation, serving
from benchmarks.load.meters import take_peak_mb
from benchmarks.reports_facts import add_facts, repeat_today
from benchmarks.reports_site import add_stories


@dataclass(frozen=True)
class Target:
    """In milliseconds."""

    worst: int
    p95: int | None = None

    def judge(self, times: list[float]) -> str:
        median, p95, worst = np.percentile(times, [50, 95, 100])
        wanted = f"p95 under {self.p95} ms, " * bool(self.p95) + f"none over {self.worst} ms"
        holds = worst <= self.worst and p95 < (self.p95 or np.inf)
        return (
            f"{len(times)} calls: median {median:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms "
            f"{verdict(wanted, holds)}"
        )


@dataclass(frozen=True)
class Size:
    views: int
    articles: int
    days: int
    trace_days: int
    targets: dict[int, Target]
    """By the number of days that a report spans."""
    sampling_target: Target | None = None
    """For the reports that sample traces, if they have one of their own."""
    rounds: int = 8


SIZES = {
    "1m": Size(1_000_000, 3000, 30, 30, {30: Target(100)}, Target(200)),
    "12m": Size(12_000_000, 50_000, 365, 30, dict.fromkeys([1, 30, 365], Target(600, p95=200))),
    "240m": Size(240_000_000, 50_000, 365, 0, {30: Target(400), 365: Target(3000)}, rounds=4),
}
MOST_MB = 1000
DOMAIN = "reports.example"
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
NEW_VIEWS_A_SECOND = 10
FROM_FACTS = [
    "/reports/totals",
    "/reports/series",
    "/reports/series?interval=hour",
    "/reports/readers",
    "/reports/breakdown?by=source",
    "/reports/breakdown?by=referrer",
    "/reports/breakdown?by=country&by=segment",
    "/reports/articles",
    "/reports/articles?sort=read_rate_against_usual",
    "/reports/articles?search=story+12",
    "/reports/authors",
    "/reports/sections?sort=finish_rate",
    "/reports/tags",
    "/reports/levels",
    "/reports/today",
    "/articles/{top}/first-day",
]
# The first story is watched: it has a hundredth of every day's views.
ENGAGEMENT = "/articles/story-0/engagement"
FROM_TRACES = [
    "/reports/attention",
    "/reports/media",
    "/reports/patterns",
    "/articles/story-0/paragraphs",
    ENGAGEMENT,
]
FILTERS = {
    "device": ["mobile", "desktop", "tablet"],
    "source": ["search", "social", "direct", "internal"],
    "country": ["GB", "US", "DE"],
    "referrer": ["google.com", "facebook.com"],
    "campaign": ["morning-briefing"],
    "segment": ["subscriber", "registered"],
    "section": ["Section 0", "Section 3"],
}


def filled_site(size: Size) -> Site:
    with transaction() as conn:
        try:
            return get_site(conn, DOMAIN)
        except NotFound:
            site = add_site(conn, DOMAIN, timezone="Europe/London")
    stories, keys = add_stories(site, Random(1), size.articles, size.days)
    if size.trace_days:
        add_facts(site, stories, keys, size.views, size.days, size.trace_days, watched=[0])
        with transaction() as conn:
            train_patterns(conn, site)
    else:
        add_facts(site, stories, keys, size.views // size.days, 1)
        repeat_today(site, keys, size.days)
    with connect(autocommit=True) as conn:
        conn.execute("VACUUM ANALYZE")
        conn.execute("CHECKPOINT")
    return site


@contextmanager
def new_views(url: str, site: Site) -> Iterator[list[int]]:
    """Posts ended views of a new story meanwhile, and lists the replies' statuses."""
    now, statuses, stop = time.time(), [], threading.Event()
    story = Story(f"https://{site.domain}/new", "A new story", [200] * 10, os.urandom(40).hex(), 0)

    def post() -> None:
        with httpx.Client(base_url=url, headers={"User-Agent": BROWSER}) as client:
            for view in simulate_views(Random(), site, [story], now - DAY, now, 1_000_000):
                statuses.append(client.post("/collect", json=view.beacon).status_code)
                if stop.wait(1 / NEW_VIEWS_A_SECOND):
                    return

    poster = threading.Thread(target=post)
    poster.start()
    try:
        yield statuses
    finally:
        stop.set()
        poster.join()


def milliseconds(client: httpx.Client, path: str, filters: dict[str, Any]) -> float:
    url = client.base_url.join(path).copy_merge_params(filters)
    return client.get(url).raise_for_status().elapsed.total_seconds() * 1000


def verdict(target: str, holds: bool) -> str:
    return f"(target: {target}: {'holds' if holds else 'MISSED'})"


def time_period(client: httpx.Client, site: Site, size: Size, days: int) -> None:
    """Each report with none to three random filters, once the chunks are on the local disk."""
    random = Random(days)
    period = {"from": str(site.today() - timedelta(days - 1))}
    first = client.get("/reports/articles", params=period).raise_for_status()
    top = first.json()["rows"][0]["article"]["id"]
    seconds = first.elapsed.total_seconds()
    print(f"\nThe first report on {days} days, which fills an empty cache: {seconds:.1f} s")
    # This fetches the summaries by audience.
    milliseconds(client, "/reports/totals", period | {"country": "GB"})
    print(f"{f'{days} days, in ms':48} median  worst  its filters")

    def time_report(path: str) -> list[float]:
        filters = [
            {name: random.choice(FILTERS[name]) for name in random.sample(list(FILTERS), n % 4)}
            for n in range(size.rounds)
        ]
        # The first call of a report imports its libraries, and may fetch summaries.
        milliseconds(client, path.format(top=top), period)
        times = [milliseconds(client, path.format(top=top), period | each) for each in filters]
        slowest = " ".join(filters[np.argmax(times)])
        print(f"{path:48} {np.median(times):6.0f} {max(times):6.0f}  {slowest}")
        return times

    every = [ms for path in FROM_FACTS for ms in time_report(path)]
    if size.sampling_target:
        print(size.targets[days].judge(every))
        every = []
    if size.trace_days:
        every += [ms for path in FROM_TRACES for ms in time_report(path)]
    print((size.sampling_target or size.targets[days]).judge(every))


def time_engagement(client: httpx.Client, site: Site, size: Size) -> None:
    random, times = Random(1), []
    for _ in range(100):
        first, last = sorted(site.today() - timedelta(random.randrange(size.days)) for _ in "12")
        times.append(milliseconds(client, ENGAGEMENT, {"from": str(first), "to": str(last)}))
    print(f"\n{ENGAGEMENT} for random dates, {Target(20).judge(times)}")


def describe() -> None:
    layouts = [FACTS, *(summary.name for summary in SUMMARIES)]
    sizes = " + ".join(f"coalesce(sum(octet_length({layout})), 0)" for layout in layouts)
    with transaction() as conn:
        views, size = one(conn, f"SELECT sum(row_count), {sizes} AS size FROM fact_chunks")
    print(f"{views:,} views; {size / views:.1f} bytes of facts and summaries each")


def page_views(client: httpx.Client) -> int:
    return client.get("/reports/totals").json()["figures"]["page_views"]


def time_site(site: Site, size: Size) -> None:
    with transaction() as conn:
        access = {"Authorization": f"Bearer {create_token(conn, site, Role.VIEWER)}"}
    with (
        serving() as (server, port),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=access, timeout=600) as client,
    ):
        before = page_views(client)
        with new_views(str(client.base_url), site) as statuses:
            for days in size.targets:
                time_period(client, site, size, days)
            if size.trace_days:
                time_engagement(client, site, size)
        time.sleep(3)
        counted = page_views(client) - before
        all_counted = verdict("all", counted == len(statuses))
        print(f"Meanwhile: {len(statuses)} views sent, {counted} more in the reports {all_counted}")
        peak = take_peak_mb(server.pid)
        print(f"Peak memory of the web process: {peak:.0f} MB {verdict('1 GB', peak <= MOST_MB)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("size", choices=SIZES, nargs="?", default="1m")
    parser.add_argument("--reuse", action="store_true")
    options = parser.parse_args()
    start = time.monotonic()
    with nullcontext() if options.reuse else installation():
        migrate()
        site = filled_site(SIZES[options.size])
        print(f"Filled in {time.monotonic() - start:.0f} s")
        describe()
        time_site(site, SIZES[options.size])


if __name__ == "__main__":
    main()
