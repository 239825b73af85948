"""Single views as a table. Rows are read in short transactions: a long one stops vacuum."""

import tempfile
from collections.abc import Iterator
from datetime import date, datetime
from itertools import chain
from typing import Any

from psycopg.rows import tuple_row

from app.accounts.sites import Site
from app.base.database import Connection, transaction
from app.collect.readers import Device
from app.pageviews.sources import Source
from app.pageviews.views import Kind
from app.reports.query import Query, names_of
from app.reports.selection import Selection, select
from app.transfer.ahead import read_ahead
from app.transfer.writing import Table
from models_core.reading import Level

BATCH_ROWS = 2000


def _named(column: str, codes: Any) -> str:
    return f"('{{{','.join(names_of(codes))}}}'::text[])[{column} + 1]"


_VIEW_COLUMNS: dict[str, tuple[type, str]] = {
    "view": (str, "replace(views.id::text, '-', '')"),
    "time": (datetime, "started_at"),
    "day": (date, "day"),
    "article": (str, "article.public_id"),
    "url": (str, "article.url"),
    "title": (str, "article.title"),
    "kind": (str, _named("views.kind", Kind)),
    "reader": (str, "coalesce(reader_id, lpad(to_hex(reader), 16, '0'))"),
    "device": (str, _named("device", Device)),
    "source": (str, _named("source", Source)),
    "referrer": (str, "referrer_host"),
    "campaign": (str, "campaign"),
    "country": (str, "country"),
    "segments": (list, "coalesce(segments, '{}')"),
    "paywalled": (bool, "paywalled"),
    "level": (str, _named("level", Level)),
    "dwell_seconds": (float, "dwell_ms / 1000::float8"),
    "engaged_seconds": (float, "engaged_ms / 1000::float8"),
    **{
        name: (kind, f"CASE WHEN article_id IS NOT NULL THEN {sql} END")
        for name, kind, sql in [
            ("finished", bool, "finished"),
            ("header_seconds", float, "header_ms / 1000::float8"),
            ("body_seconds", float, "body_ms / 1000::float8"),
            ("comments_seconds", float, "comments_ms / 1000::float8"),
            ("read_share", float, "read_share::numeric::float8"),
            ("reading_ratio", float, "reading_ratio::numeric::float8"),
            ("reading_speed", float, "reading_speed::numeric::float8"),
        ]
    },
    "direction_changes": (int, "direction_changes"),
    "intervals": (int, "intervals"),
}


def views_table(conn: Connection, site: Site, query: Query) -> Table:
    """Every stored view that passes the filters, paywalled or not, oldest first."""
    selection = select(conn, site, query)
    days = conn.execute(
        "SELECT DISTINCT day FROM fact_chunks WHERE site_id = %s AND day BETWEEN %s AND %s",
        [site.id, selection.first, selection.last],
    )
    batches = (rows for (day,) in sorted(days) for rows in _batches(selection.during(day, day)))
    rows = chain.from_iterable(read_ahead(batches))
    return Table({name: kind for name, (kind, _) in _VIEW_COLUMNS.items()}, rows)


def _batches(day: Selection) -> Iterator[list[Any]]:
    """The day's ids go to a file first, since no index has its views in order of time."""
    condition, values = day.on_views()
    columns = ", ".join(f"{sql} AS {name}_" for name, (_, sql) in _VIEW_COLUMNS.items())
    listing = f"COPY (SELECT id FROM views WHERE {condition} ORDER BY started_at, id) TO STDOUT"
    with tempfile.TemporaryFile() as ids:
        with transaction() as conn, conn.cursor().copy(listing, values) as copy:
            ids.writelines(copy)
        ids.seek(0)
        while batch := b",".join(ids.readlines(37 * BATCH_ROWS)):
            with transaction() as conn, conn.cursor(binary=True, row_factory=tuple_row) as cursor:
                rows = cursor.execute(
                    f"""SELECT {columns}
                        FROM (SELECT * FROM views WHERE id = ANY(%s::uuid[]) AND day = %s) AS views
                        LEFT JOIN articles own ON own.id = article_id
                        LEFT JOIN articles article ON article.id = coalesce(own.merged_into, own.id)
                        WHERE views.site_id = %s ORDER BY started_at, views.id""",
                    [f"{{{batch.decode()}}}", day.first, day.site.id],
                ).fetchall()
            yield rows
