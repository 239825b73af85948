"""Keeps the teasers' sums, their clicks, a sample of lists, and the views that have answers."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

import numpy as np

from app.articles.bulk import as_columns
from app.base.database import Connection
from app.pageviews.changes import Changes
from app.pageviews.views import View
from app.quality.readings import STORED, VIEWS
from app.quality.teasers import (
    LAST_POSITION,
    LIST_SLOTS,
    LISTED_TEASER,
    Surface,
    Teaser,
    impressions,
)

Shown = Sequence[tuple[View, list[Teaser]]]


def tally(conn: Connection, changes: Changes) -> None:
    site_id = changes.site.id
    weighted = list(zip(changes.views, changes.weights, strict=True))
    if any(view.answers for view in changes.views):
        _keep_answered(conn, site_id, weighted)
    old, new = (
        [(view, impressions(view)) for view, weight in weighted if view.teasers and weight == sign]
        for sign in (-1, 1)
    )
    if old or new:
        _add_to_sums(conn, site_id, old, new)
        _keep_clicks(conn, site_id, new)
        _sample_lists(conn, site_id, new)


def _keep_answered(conn: Connection, site_id: int, weighted: list[tuple[View, int]]) -> None:
    answered = [view for view, _ in weighted if view.answers]
    values = {
        "site": site_id,
        "ids": [view.id for view in answered],
        "days": list({view.day for view in answered}),
    }
    conn.execute("DELETE FROM readings WHERE id = ANY(%(ids)b) AND site_id = %(site)s", values)
    if current := [view.id for view, weight in weighted if view.answers and weight > 0]:
        conn.execute(
            f"""INSERT INTO readings ({STORED}) SELECT {STORED} FROM {VIEWS} AS r
                WHERE id = ANY(%(ids)b) AND day = ANY(%(days)s) AND site_id + 0 = %(site)s
                  AND NOT paywalled""",
            values | {"ids": current},
        )


def _add_to_sums(conn: Connection, site_id: int, old: Shown, new: Shown) -> None:
    sums: dict[tuple[date, int, int, int], list[int]] = defaultdict(lambda: [0, 0, 0])
    for weight, shown in ((-1, old), (1, new)):
        for view, teasers in shown:
            surface = int(Surface.ARTICLE if view.article_id else Surface.LIST_PAGE)
            for target, position, ms, clicked in teasers:
                totals = sums[view.day, target, surface, min(position, LAST_POSITION)]
                totals[0] += weight
                totals[1] += weight * clicked
                totals[2] += weight * ms
    if rows := [(*key, *sums[key]) for key in sorted(sums) if any(sums[key])]:
        conn.execute(
            """INSERT INTO teaser_sums AS held
                   (site_id, day, target_id, surface, position, impressions, clicks, ms)
               SELECT %s, * FROM unnest(%b::date[], %b::int[], %b::int[], %b::int[], %b::int[],
                                        %b::int[], %b::int8[])
               ON CONFLICT (site_id, day, target_id, surface, position) DO UPDATE
               SET impressions = held.impressions + excluded.impressions,
                   clicks = held.clicks + excluded.clicks, ms = held.ms + excluded.ms""",
            [site_id, *as_columns(rows)],
        )


def _keep_clicks(conn: Connection, site_id: int, new: Shown) -> None:
    """A revised view keeps its clicks, so none is taken back."""
    rows = [
        (
            *(view.id, view.day, view.reader, view.reader_id),
            *(view.started_at, view.ended_at or view.started_at),
            *(teaser.target, teaser.position, teaser.ms),
        )
        for view, teasers in new
        for teaser in teasers
        if teaser.clicked and view.reader is not None
    ]
    if rows:
        # A reader who comes back to the list adds time that played no part in the click.
        conn.execute(
            """INSERT INTO teaser_clicks (site_id, view, day, reader, reader_id, clicked_after,
                                          clicked_by, target_id, position, ms)
               SELECT %s, * FROM unnest(%b::uuid[], %b::date[], %b::int8[], %s::text[],
                   %b::timestamptz[], %b::timestamptz[], %b::int[], %b::int[], %b::int[])
               ON CONFLICT DO NOTHING""",
            [site_id, *as_columns(rows)],
        )


def _sample_lists(conn: Connection, site_id: int, new: Shown) -> None:
    """Ids are random, so the lowest in a slot is a fair pick, and soon is seldom replaced."""
    lowest = {
        (view.id.int % LIST_SLOTS, view.day): (view, teasers)
        for view, teasers in sorted(new, key=lambda pair: pair[0].id.int, reverse=True)
        if len(teasers) > 1
    }
    rows = [
        (*key, view.id, np.array([(*t[:2], t.clicked) for t in teasers], LISTED_TEASER).tobytes())
        for key, (view, teasers) in sorted(lowest.items())
    ]
    if rows:
        conn.execute(
            """INSERT INTO teaser_lists AS held (site_id, slot, day, view, teasers)
               SELECT %(site)s, * FROM unnest(%(0)b::int[], %(1)b::date[], %(2)b::uuid[],
                                              %(3)b::bytea[]) AS new (slot, day, view)
               WHERE NOT EXISTS (SELECT FROM teaser_lists WHERE site_id = %(site)s
                                 AND slot = new.slot AND day = new.day AND view < new.view)
               ON CONFLICT (site_id, slot, day) DO UPDATE
               SET view = excluded.view, teasers = excluded.teasers
               WHERE excluded.view <= held.view""",
            {"site": site_id} | {str(place): row for place, row in enumerate(as_columns(rows))},
        )
