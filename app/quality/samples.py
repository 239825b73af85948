"""Chooses the readings that an analysis or a training reads, so that neither grows with a site."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.quality.labels import qualities
from app.quality.period import ALL_TIME, IN_PERIOD, Period
from app.quality.readings import STORED, VIEWS, Readings, fetch_numbers

ANALYSED = 3000
IMPORTED_PER_TRACKED = 5
"""An imported row has no click to look up, so it is that much cheaper."""
TRAINED = 30_000
FEWEST_PER_ARTICLE = 10
MOST_PER_ARTICLE = 500

# Sampled apart, so that a small study is not drowned by a large log without answers.
_IMPORTED_STUDY = "imported AND reader = ANY(%(answering)b::int8[])"
_IMPORTED_LOG = """imported AND clicked AND article_id = ANY(%(known)b::int[])
                   AND reader <> ALL(%(answering)b::int8[])"""


class Basis(BaseModel):
    tracked: int = Field(description="Readings by the site's own readers.")
    imported: int
    sampled: bool = Field(description="Whether there are more, of which these are a sample.")

    @classmethod
    def of(cls, readings: Readings, sampled: bool) -> "Basis":
        imported = int(readings.clicks["imported"].sum())
        return cls(tracked=len(readings.clicks) - imported, imported=imported, sampled=sampled)


def sample_readings(
    conn: Connection,
    site: Site,
    period: Period = ALL_TIME,
    size: int = ANALYSED,
    *,
    unanswered: bool = True,
) -> tuple[Readings, bool]:
    """Answered views, the imported rows of readers who answered and, with `unanswered`, other
    readings of labelled articles. Also whether some were left out."""
    known = qualities(conn, site)
    values, most_imported = period.values(site), IMPORTED_PER_TRACKED * size
    values |= {"known": list(known), "answering": _answering(conn, values, most_imported)}
    wanted = {"NOT imported": size, _IMPORTED_STUDY: most_imported}
    if unanswered and known:
        wanted[_IMPORTED_LOG] = most_imported
    rows: list[Any] = []
    sampled = False
    for condition, limit in wanted.items():
        found = _stored(conn, values, condition, limit)
        rows, sampled = rows + found, sampled or len(found) == limit
    if unanswered and known:
        articles = sorted(known)[-size // FEWEST_PER_ARTICLE :]
        each = min(size // len(articles), MOST_PER_ARTICLE)
        others = _latest_views(conn, values, articles, each)
        most = np.unique([row[0] for row in others], return_counts=True)[1].max(initial=0)
        rows, sampled = rows + others, sampled or len(articles) < len(known) or most == each
    return Readings.of(rows, known), bool(sampled)


def sample_imported(conn: Connection, site: Site, period: Period) -> tuple[Readings, bool]:
    limit = IMPORTED_PER_TRACKED * ANALYSED
    rows = _stored(conn, period.values(site), "imported", limit)
    return Readings.of(rows, qualities(conn, site)), len(rows) == limit


def article_readings(conn: Connection, site: Site, article: int) -> tuple[Readings, bool]:
    values = ALL_TIME.values(site) | {"article": article, "limit": MOST_PER_ARTICLE}
    stored = fetch_numbers(
        conn,
        f"""SELECT {STORED} FROM readings WHERE article_id = %(article)s AND site_id = %(site)s
            AND clicked ORDER BY id LIMIT %(limit)s""",
        values,
    )
    others = _latest_views(conn, values, [article], MOST_PER_ARTICLE)
    return Readings.of(stored + others, {}), MOST_PER_ARTICLE in (len(stored), len(others))


def readings_with_habits(conn: Connection, site: Site) -> Readings:
    """Answered readings, and all else that their readers read: if tracked, on the same day."""
    values, most_imported = ALL_TIME.values(site), IMPORTED_PER_TRACKED * TRAINED
    latest = """FROM readings WHERE site_id = %(site)s AND NOT imported
                ORDER BY time DESC, id LIMIT %(limit)s"""
    values |= {"limit": TRAINED, "answering": _answering(conn, values, most_imported)}
    answers = conn.execute(f"SELECT day, reader {latest}", values).fetchall()
    values["days"] = list({row.day for row in answers})
    values["readers"] = list({row.reader for row in answers} - {None})
    others = f"""SELECT {STORED} FROM {VIEWS} AS v
                 WHERE site_id = %(site)s AND NOT answered AND NOT paywalled
                   AND day = ANY(%(days)s::date[]) AND reader = ANY(%(readers)b::int8[])"""
    rows = _stored(conn, values, f"clicked AND {_IMPORTED_STUDY}", most_imported)
    rows += fetch_numbers(conn, f"(SELECT {STORED} {latest}) UNION ALL {others}", values)
    return Readings.of(rows, qualities(conn, site))


def _answering(conn: Connection, values: Mapping[str, Any], limit: int) -> list[int]:
    """Imported readers with an answer. As a join it is quadratic until the table is analysed."""
    rows = conn.execute(
        f"""SELECT DISTINCT reader FROM readings
            WHERE site_id = %(site)s AND imported AND clicked AND {IN_PERIOD}
              AND coalesce(before_read, after_read, post_task, perceived_quality,
                           title_consistency) IS NOT NULL
            ORDER BY reader LIMIT %(limit)s""",
        {**values, "limit": limit},
    )
    return [row.reader for row in rows]


def _stored(conn: Connection, values: Mapping[str, Any], condition: str, limit: int) -> list[Any]:
    """Readers are hashes, so the first are a fair sample, and come with all their readings."""
    return fetch_numbers(
        conn,
        f"""SELECT {STORED} FROM readings
            WHERE site_id = %(site)s AND {condition} AND {IN_PERIOD}
            ORDER BY reader, id LIMIT %(limit)s""",
        {**values, "limit": limit},
    )


def _latest_views(
    conn: Connection, values: Mapping[str, Any], articles: Sequence[int], each: int
) -> list[Any]:
    """Those without answers, since the others are in `readings`."""
    return fetch_numbers(
        conn,
        f"""SELECT latest.* FROM unnest(%(articles)s::int[]) AS wanted, LATERAL (
                SELECT {STORED} FROM {VIEWS} AS v
                WHERE article_id = wanted AND site_id + 0 = %(site)s AND NOT answered
                  AND NOT paywalled AND day BETWEEN %(first)s AND %(last)s
                ORDER BY day DESC LIMIT %(each)s) AS latest""",
        {**values, "articles": list(articles), "each": each},
    )
