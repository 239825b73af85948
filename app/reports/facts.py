"""The facts: one narrow row for each state of a view, and how a chunk of them is stored."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import date
from enum import IntEnum
from typing import Any

from app.base.database import Connection, one
from app.pageviews.views import View
from models_core.reading.totals import PARTS

# Upper ends of the classes of length, in letters. Stored facts hold the class's number.
LENGTH_EDGES = (500, 800, 1200, 1800, 2700, 4000, 6000, 9000, 14_000, 22_000)
# No name of a segment can hold it, since PostgreSQL cannot.
SEGMENT_MARK = "\0"

COLUMNS = {
    "day": "date32",
    "article": "int32",  # 0 on a page that is no article.
    "started_ms": "int64",
    "id_prefix": "uint32",
    "reader": "int64",
    "standing": "int8",
    "kind": "int8",
    "length": "int8",
    "device": "int8",
    "source": "int8",
    "referrer_host": "string",
    "campaign": "string",
    "country": "string",
    "segments": "string",
    "level": "int8",
    "finished": "int8",
    "dwell_ms": "int32",
    "engaged_ms": "int32",
    "header_ms": "int32",
    "body_ms": "int32",
    "comments_ms": "int32",
    "read_share": "int32",
    "reading_ratio": "int32",
    "interactions": "int32",
}
"""Beside these, `views` is the row's weight: +1, or -1 to take back an earlier row."""
FACT_COLUMNS = ", ".join(["views", *COLUMNS])


class Standing(IntEnum):
    OPEN = 0
    PAYWALLED = 1
    NO_ARTICLE = 2


def fact_row(view: View, interactions: int, weight: int) -> dict[str, Any]:
    standing = Standing.PAYWALLED if view.paywalled else Standing.OPEN
    return {
        "views": weight,
        "day": view.day,
        "article": view.article_id or 0,
        "started_ms": int(view.started_at.timestamp() * 1000),
        "id_prefix": view.id.int >> 96,
        "reader": view.reader,
        "standing": standing if view.article_id else Standing.NO_ARTICLE,
        "kind": view.kind,
        "length": bisect_left(LENGTH_EDGES, view.letters),
        "device": view.device,
        "source": view.source,
        "referrer_host": view.referrer_host,
        "campaign": view.campaign,
        "country": view.country,
        "segments": marked(sorted(set(view.segments))) if view.segments else None,
        "level": view.level or 0,
        "finished": int(view.finished),
        "dwell_ms": view.dwell_ms,
        "engaged_ms": view.engaged_ms,
        "header_ms": view.header_ms,
        "body_ms": view.body_ms,
        "comments_ms": view.comments_ms,
        "read_share": round(view.read_share * PARTS),
        "reading_ratio": round(view.reading_ratio * PARTS),
        "interactions": interactions,
    }


def marked(segments: Sequence[str]) -> str:
    """One string, which is far quicker to scan and group than a list."""
    return SEGMENT_MARK.join(["", *segments, ""])


def append_chunk(conn: Connection, site_id: int, day: date, columns: Mapping[str, Any]) -> int:
    """Store one day's rows, and say how many chunks that day had before."""
    import pyarrow as pa
    import pyarrow.parquet

    table = pa.table(columns, pa.schema([("views", "int8"), *COLUMNS.items()]))
    file = pa.BufferOutputStream()
    pyarrow.parquet.write_table(
        table, file, compression="zstd", write_statistics=False, store_schema=False
    )
    return one(
        conn,
        """INSERT INTO fact_chunks (site_id, day, row_count, facts)
           VALUES (%(site)s, %(day)s, %(rows)s, %(file)b)
           RETURNING (SELECT count(*) FROM fact_chunks
                      WHERE site_id = %(site)s AND day = %(day)s)""",
        {"site": site_id, "day": day, "rows": len(table), "file": file.getvalue().to_pybytes()},
    )[0]
