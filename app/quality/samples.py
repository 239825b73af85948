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
TRAINED = 30_000
FEWEST_PER_ARTICLE = 10
MOST_PER_ARTICLE = 500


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
    """Imported impressions, answered views and, with `unanswered`, other views of labelled
    articles. Also whether some were left out."""
    known, values = qualities(conn, site), period.values(site)
    imported, answered = (
        _stored(conn, values, is_imported, limit)
        for is_imported, limit in ((True, 2 * size), (False, size))
    )
    rows, sampled = imported + answered, len(imported) == 2 * size or len(answered) == size
    if unanswered and known:
        articles = sorted(known)[-size // FEWEST_PER_ARTICLE :]
        each = min(size // len(articles), MOST_PER_ARTICLE)
        others = _latest_views(conn, values, articles, each)
        most = np.unique([row[0] for row in others], return_counts=True)[1].max(initial=0)
        rows, sampled = rows + others, sampled or len(articles) < len(known) or most == each
    return Readings.of(rows, known), bool(sampled)


def sample_imported(conn: Connection, site: Site, period: Period) -> tuple[Readings, bool]:
    rows = _stored(conn, period.values(site), True, 2 * ANALYSED)
    return Readings.of(rows, qualities(conn, site)), len(rows) == 2 * ANALYSED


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
    """Imported and answered readings, and all else that those readers read on the same day."""
    values = ALL_TIME.values(site) | {"limit": TRAINED}
    latest = f"""SELECT {STORED} FROM readings WHERE site_id = %(site)s AND NOT imported
                 ORDER BY time DESC, id LIMIT %(limit)s"""
    rows = _stored(conn, values, True, 4 * TRAINED) + fetch_numbers(
        conn,
        f"""WITH answers AS ({latest})
            SELECT * FROM answers UNION ALL
            SELECT {STORED} FROM {VIEWS} AS v
            WHERE site_id = %(site)s AND NOT answered AND NOT paywalled
              AND day = ANY(ARRAY(SELECT DISTINCT day FROM answers))
              AND (day, reader) IN (SELECT day, reader FROM answers)""",
        values,
    )
    return Readings.of(rows, qualities(conn, site)).clicks


def _stored(conn: Connection, values: Mapping[str, Any], imported: bool, limit: int) -> list[Any]:
    """Readers are hashes, so the first are a fair sample, and come with all their readings."""
    return fetch_numbers(
        conn,
        f"""SELECT {STORED} FROM readings
            WHERE site_id = %(site)s AND imported = %(imported)s AND {IN_PERIOD}
            ORDER BY reader, id LIMIT %(limit)s""",
        {**values, "imported": imported, "limit": limit},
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
