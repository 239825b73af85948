"""Impressions and clicks, summed by article, kind of list and position."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from app.accounts.sites import Site
from app.base.database import Connection, one
from app.quality.period import IN_PERIOD, Period
from app.quality.teasers import LAST_POSITION, Surface
from models_core.preference.positions import expected_clicks
from models_core.preference.readings import Floats

MAX_SUMS = 50_000

TARGETS_OF_ARTICLES = """
    SELECT t.id FROM article_aliases a
    JOIN link_targets t ON t.site_id = a.site_id AND t.key = a.alias COLLATE "default"
    WHERE a.article_id = ANY(%(articles)s::int[]) AND a.site_id = %(site)s"""

# As one string of bytes: decoding the rows would take longer than all the rest.
_PACKED = """string_agg(int4send(target_id) || int4send(surface) || int4send(position)
                        || int4send(impressions) || int4send(clicks), '')"""


@dataclass(frozen=True)
class Cells:
    """A position of 0 is unknown. A target that is no known article has a negative key."""

    article: Floats
    surface: Floats
    position: Floats
    impressions: Floats
    clicks: Floats
    since: date | None = None
    """The first day, if earlier ones were left out."""

    @cached_property
    def expected(self) -> Floats:
        """Rows without a position are one more kind of list."""
        surface = np.where(self.position > 0, self.surface, len(Surface))
        return expected_clicks(surface, np.maximum(self.position, 1), self.impressions, self.clicks)


def teaser_cells(
    conn: Connection,
    site: Site,
    period: Period,
    *,
    articles: Sequence[int] | None = None,
    imported: np.ndarray | None = None,
) -> Cells:
    """Of the period's latest days, for some articles or all, and with `imported_sums`."""
    chosen, values = "true", period.values(site) | {"limit": MAX_SUMS}
    if articles is not None:
        # PostgreSQL hashes an array that it is given, but searches a subquery's for every row.
        query = f"SELECT ARRAY({TARGETS_OF_ARTICLES})::text"
        (values["targets"],) = one(conn, query, values | {"articles": list(articles)})
        chosen = "target_id = ANY(%(targets)s::int[])"
    found = one(
        conn,
        f"""SELECT count(*), min(day), {_PACKED} AS rows
            FROM (SELECT * FROM teaser_sums
                  WHERE site_id = %(site)s AND day BETWEEN %(first)s AND %(last)s
                    AND impressions > 0 AND {chosen}
                  ORDER BY day DESC, target_id DESC, surface DESC, position DESC
                  LIMIT %(limit)s) AS latest""",
        values,
    )
    rows = _unpacked(found.rows)
    rows[:, 0] = articles_of_targets(conn, site, rows[:, 0])
    if imported is not None:
        rows = np.vstack([rows, imported])
    keys = (rows[:, 0] * len(Surface) + rows[:, 1]) * (LAST_POSITION + 1) + rows[:, 2]
    _, firsts, cells = np.unique(keys, return_index=True, return_inverse=True)
    article, surface, position = rows[firsts, :3].T.astype(float)
    impressions, clicks = (np.bincount(cells, rows[:, column]).astype(float) for column in (3, 4))
    since = found.min if found.count == MAX_SUMS else None
    return Cells(article, surface, position, impressions, clicks, since)


def imported_sums(conn: Connection, site: Site, period: Period) -> np.ndarray:
    """Rows of article, surface, position, impressions and clicks."""
    (packed,) = one(
        conn,
        f"""SELECT {_PACKED} FROM (
                SELECT article_id AS target_id, {Surface.IMPORTED} AS surface,
                       CASE WHEN position IS NULL THEN 0
                            ELSE least(greatest(position, 1), {LAST_POSITION}) END AS position,
                       count(*)::int AS impressions, count(*) FILTER (WHERE clicked)::int AS clicks
                FROM readings WHERE site_id = %(site)s AND imported AND {IN_PERIOD}
                GROUP BY article_id, readings.position) AS sums""",
        period.values(site),
    )
    return _unpacked(packed)


def _unpacked(rows: bytes | None) -> np.ndarray:
    return np.frombuffer(rows or b"", ">i4").reshape(-1, 5).astype(np.int64)


def articles_of_targets(conn: Connection, site: Site, targets: np.ndarray) -> np.ndarray:
    ids, places = np.unique(targets, return_inverse=True)
    rows = conn.execute(
        """SELECT t.id, article_id FROM link_targets t
           JOIN article_aliases a ON a.site_id = t.site_id AND a.alias = t.key
           WHERE t.id = ANY(%b::int[]) AND t.site_id = %s""",
        [ids.tolist(), site.id],
    )
    known = dict(rows.fetchall())
    return np.array([known.get(target, -target) for target in ids.tolist()], np.int64)[places]
