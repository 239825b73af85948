"""Appends each batch of views to the facts."""

from collections import defaultdict
from datetime import date
from typing import Any

from app.base.database import Connection
from app.base.jobs import defer
from app.pageviews.changes import Changes
from app.reports.compaction import COMPACT_DAY_JOB
from app.reports.facts import append_chunk, fact_row

# Every chunk is a file that each report must open.
CHUNKS_BETWEEN_MERGES = 16


def tally(conn: Connection, changes: Changes) -> None:
    days: dict[date, list[dict[str, Any]]] = defaultdict(list)
    interactions = changes.traces.interactions.tolist()
    for view, clicks, weight in zip(changes.views, interactions, changes.weights, strict=True):
        days[view.day].append(fact_row(view, clicks, weight))
    for day, rows in sorted(days.items()):
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        chunks = 1 + append_chunk(conn, changes.site.id, day, columns)
        if chunks % CHUNKS_BETWEEN_MERGES == 0:
            defer(conn, COMPACT_DAY_JOB, site_id=changes.site.id, day=day.isoformat())
