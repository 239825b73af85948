"""Keeps each article's sums, by day and version of the text."""

from collections import defaultdict
from datetime import date

from app.base.database import Connection
from app.pageviews.changes import Changes
from models_core.reading.totals import Totals, packed_totals

Key = tuple[int, date, int, bool]

_KEY = "article_id, day, version_id, paywalled"
_KEY_ARRAYS = "%b::int[], %b::date[], %b::int[], %b::bool[]"


def tally(conn: Connection, changes: Changes) -> None:
    parts: dict[Key, list[bytes]] = defaultdict(list)
    packed = packed_totals(changes.traces, changes.measures, changes.weights)
    for view, totals in zip(changes.views, packed, strict=True):
        if view.article_id is not None:
            parts[view.article_id, view.day, view.version_id or 0, view.paywalled].append(totals)
    if not parts:
        return

    # One statement creates the missing rows and locks the others, in key order.
    keys = sorted(parts)
    sums = [Totals.unpack(parts[key]).pack() for key in keys]
    columns = [list(column) for column in zip(*keys, strict=True)]
    created = conn.execute(
        f"""INSERT INTO article_sums ({_KEY}, totals, site_id)
            SELECT *, %s FROM unnest({_KEY_ARRAYS}, %b::bytea[])
            ON CONFLICT ({_KEY}) DO UPDATE SET totals = excluded.totals WHERE false
            RETURNING {_KEY}""",
        [changes.site.id, *columns, sums],
    )
    pending = dict(zip(keys, sums, strict=True))
    for key in created:
        del pending[key]
    if pending:
        _add_to_stored(conn, pending)


def _add_to_stored(conn: Connection, additions: dict[Key, bytes]) -> None:
    stored = conn.execute(
        f"""SELECT {_KEY}, stored.* FROM unnest({_KEY_ARRAYS}) AS wanted ({_KEY}),
            LATERAL (SELECT ctid::text AS place, totals FROM article_sums
                     WHERE ({_KEY}) = (wanted.article_id, wanted.day, wanted.version_id,
                                       wanted.paywalled) LIMIT 1) AS stored""",
        [list(column) for column in zip(*additions, strict=True)],
        binary=True,
    ).fetchall()
    # The rows are locked, so they stay in their places.
    conn.execute(
        """UPDATE article_sums SET totals = new.totals
           FROM unnest(%(places)s::tid[], %(totals)b::bytea[]) AS new (place, totals)
           WHERE ctid = new.place AND ctid = ANY(%(places)s::tid[])""",
        {
            "places": [row.place for row in stored],
            "totals": [Totals.unpack([row.totals, additions[row[:4]]]).pack() for row in stored],
        },
    )
