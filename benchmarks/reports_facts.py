"""Simulated views, written past the collector: the way to hundreds of millions of them."""

import tempfile
from collections.abc import Collection
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from app.accounts.sites import Site
from app.base.database import transaction
from app.demo.newsroom import DAY
from app.demo.scrolling import Story
from app.pageviews.sources import Source
from app.pageviews.views import Kind
from app.reports.cache import list_chunks, local_files
from app.reports.clock import start_of
from app.reports.compaction import PARQUET_OPTIONS, compact_day, store_merged
from app.reports.facts import LENGTH_EDGES, Standing, append_chunk, marked
from app.reports.layouts import FACTS, SUMMARIES
from benchmarks.reports_site import READINGS_OF_A_TEXT, TEXTS, Readings
from benchmarks.reports_views import ViewWriter

HOSTS = ["google.com", "facebook.com", *(f"site-{number}.example" for number in range(2000))]
COUNTRIES = ["GB", "US", "IE", "DE", *(a + b for a in "ABCEF" for b in "ABCDEFGHIJKLMNOPQRST")]
CAMPAIGNS = ["morning-briefing", *(f"campaign-{number}" for number in range(50))]
SEGMENTS = [marked(["registered"]), marked(["registered", "subscriber"])]


def add_facts(
    site: Site,
    stories: list[Story],
    keys: list[int],
    count: int,
    days: int,
    trace_days: int = 0,
    watched: Collection[int] = (),
) -> None:
    """`count` views over the days up to today, most of them of fresh stories.

    Those of the last `trace_days` get their rows and traces too. The stories whose numbers are in
    `watched` are read on every day, and get their sums.
    """
    random, readings = np.random.default_rng(1), Readings.of(site, stories)
    writer = ViewWriter(site, readings, {keys[number]: stories[number] for number in watched})
    published = np.array([story.published_at for story in stories])
    popularity = np.array([story.popularity for story in stories])
    lengths = np.searchsorted(LENGTH_EDGES, [sum(story.letters) for story in stories[:TEXTS]])
    articles = np.array(keys, np.int32)
    for days_ago in reversed(range(days)):
        day = site.today() - timedelta(days_ago)
        start = start_of(site, day).timestamp()
        age = start + DAY - published
        pull = popularity * (age > 0) * (1 + np.maximum(age - DAY, 0) / (DAY / 2)) ** -1.6
        pull[list(watched)] += pull.sum() / 100
        read = random.choice(len(stories), count // days, p=pull / pull.sum())
        text = read % TEXTS
        reading = text * READINGS_OF_A_TEXT + random.integers(READINGS_OF_A_TEXT, size=len(read))
        columns = _audience(random, day, start, articles[read], lengths[text])
        columns |= {name: column[reading] for name, column in readings.facts.items()}
        with transaction() as conn:
            append_chunk(conn, site.id, day, columns)
            writer.add_sums(conn, day, columns, reading)
            if days_ago < trace_days:
                writer.add_rows(conn, day, columns, reading)
        compact_day(site.id, day, settle=True)


def _audience(
    random: np.random.Generator, day: date, start: float, articles: Any, lengths: Any
) -> dict[str, Any]:
    count = len(articles)

    def among(*shares: float) -> Any:
        return random.choice(len(shares), count, p=np.divide(shares, sum(shares)))

    def long_tail(names: list[str], is_set: Any) -> Any:
        ranks = (random.zipf(1.7, count) - 1) % len(names)
        return pa.array(names).take(pa.array(ranks, mask=~is_set))

    standing, source = among(85, 3, 12), among(15, 25, 28, 15, 9, 1, 5, 2)
    is_article = standing != Standing.NO_ARTICLE
    reader = random.integers(int(0.9 * count) + 1, size=count)
    arrival = random.integers(DAY * 1000 - 600_000, size=count + 1)[reader]
    return {
        "views": np.ones(count, np.int8),
        "day": np.full(count, np.datetime64(day)),
        "article": articles * is_article,
        "started_ms": int(start * 1000) + arrival + random.integers(600_000, size=count),
        "id_prefix": random.integers(2**32, size=count),
        "reader": random.integers(2**63, size=count + 1)[reader],
        "standing": standing,
        "kind": np.where(is_article, Kind.ARTICLE, Kind.PAGE),
        "length": lengths * is_article,
        "device": among(33, 60, 7),
        "source": source,
        "referrer_host": long_tail(HOSTS, source > Source.INTERNAL),
        "campaign": long_tail(CAMPAIGNS, source == Source.EMAIL),
        "country": long_tail(COUNTRIES, random.random(count) < 0.99),
        "segments": long_tail(SEGMENTS, random.random(count) < 0.3),
    }


def repeat_today(site: Site, keys: list[int], days: int) -> None:
    """Copy today's merged chunk to the days before, each time about earlier stories."""
    today = site.today()
    with transaction() as conn:
        (chunk,) = list_chunks(conn, site.id, today, today)
        layouts = [FACTS, *(summary.name for summary in SUMMARIES)]
        paths = {layout: local_files(conn, [chunk], layout) for layout in layouts}
    with duckdb.connect() as database, tempfile.TemporaryDirectory() as folder:
        for layout, path in paths.items():
            database.read_parquet(path).to_table(layout)
        for back in range(1, days):
            shift = len(keys) - len(keys) * back // days
            earlier = f"{keys[0]} + (article - {keys[0]} + {shift}) % {len(keys)}"
            moved = {
                "day": f"day - {back}",
                "started_ms": f"started_ms - {back * DAY * 1000}",
                "article": f"if(article = 0, 0, {earlier})",
            }
            for layout in layouts:
                changed = moved.keys() & database.table(layout).columns
                database.execute(
                    f"""COPY (SELECT * REPLACE ({", ".join(f"{moved[c]} AS {c}" for c in changed)})
                              FROM {layout}) TO '{folder}/{layout}' ({PARQUET_OPTIONS})"""
                )
            files = {layout: Path(folder, layout).read_bytes() for layout in layouts}
            with transaction() as conn:
                store_merged(conn, site.id, today - timedelta(back), chunk.row_count, files)
