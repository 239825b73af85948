"""Counts the views that clicked each link."""

from collections import Counter

from app.articles.bulk import as_columns
from app.base.database import Connection
from app.pageviews.changes import Changes
from models_core.links.contexts import period_of


def tally(conn: Connection, changes: Changes) -> None:
    sums: Counter[tuple[int, int, int, str]] = Counter()
    for view, weight in zip(changes.views, changes.weights, strict=True):
        if view.clicks and view.article_id is not None:
            period = period_of(view.started_at)
            for target in view.clicks:
                sums[view.article_id, target, period, view.country or ""] += weight
    rows = [(*key, clicks) for key, clicks in sorted(sums.items()) if clicks]
    if not rows:
        return
    conn.execute(
        """INSERT INTO link_clicks AS held (source_id, target_id, period, country, clicks, imported)
           SELECT *, false FROM unnest(%b::int[], %b::int[], %b::int[], %b::text[], %b::int8[])
           ON CONFLICT (source_id, target_id, imported, period, country)
           DO UPDATE SET clicks = held.clicks + excluded.clicks""",
        as_columns(rows),
    )
    if reduced := [source for source, *_, clicks in rows if clicks < 0]:
        # Even an empty row would say where and when an erased reader clicked.
        query = "DELETE FROM link_clicks WHERE source_id = ANY(%s) AND clicks = 0 AND NOT imported"
        conn.execute(query, [reduced])
