"""Reads the sums that `tally` keeps."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from app.accounts.sites import Site
from app.base.database import Connection
from models_core.reading.totals import Totals

PackedByVersion = dict[int, list[bytes]]


def with_merged(conn: Connection, article_id: int) -> list[int]:
    """An article and those merged into it, whose sums count until their views have moved."""
    query = "SELECT id FROM articles WHERE merged_into = %s"
    return [article_id, *(row.id for row in conn.execute(query, [article_id]))]


def article_sums(
    conn: Connection, article_ids: Sequence[int], first_day: date | None, last_day: date | None
) -> tuple[PackedByVersion, PackedByVersion]:
    """Packed totals of the views that were not paywalled, and of those that were."""
    sums: tuple[PackedByVersion, PackedByVersion] = (defaultdict(list), defaultdict(list))
    rows = conn.execute(
        """SELECT paywalled, version_id, totals FROM article_sums
           WHERE article_id = ANY(%s) AND day BETWEEN %s AND %s""",
        [list(article_ids), first_day or date.min, last_day or date.max],
        binary=True,
    )
    for paywalled, version_id, totals in rows.fetchall():
        sums[paywalled][version_id].append(totals)
    return sums


def totals_by_article(
    conn: Connection, site: Site, article_ids: Sequence[int] | None = None
) -> dict[int, Totals]:
    """All-time totals of the views that were not paywalled, for some articles or all with views.

    They hold counts and means, but no median and no paragraphs.
    """
    chosen = "true" if article_ids is None else "(id = ANY(%(ids)s) OR merged_into = ANY(%(ids)s))"
    rows = conn.cursor(binary=True).stream(
        f"""SELECT coalesce(merged_into, id), array_agg(totals)
            FROM articles JOIN article_sums ON article_id = id
            WHERE articles.site_id = %(site)s AND NOT paywalled AND {chosen} GROUP BY 1""",
        {"site": site.id, "ids": list(article_ids or ())},
    )
    totals = {article_id: Totals.unpack_scalars(packed) for article_id, packed in rows}
    return {article_id: total for article_id, total in totals.items() if total.views}
