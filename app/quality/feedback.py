"""`export feedback`: a row for each reading, with the probability that it was liked."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

from app.accounts.sites import Site
from app.base.database import Connection, one, transaction
from app.base.errors import BadInput
from app.quality.labels import qualities
from app.quality.readings import (
    CLICK,
    NUMBER_NAMES,
    NUMBERS,
    QUESTIONS,
    VIEWS,
    Readings,
    fetch_joined,
)
from app.quality.served import Models, served_models
from app.training.store import Served
from app.transfer.ahead import read_ahead
from app.transfer.cells import parse_moment
from app.transfer.writing import Table

BATCH_READINGS = 5000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_INDEX_ENTRY = np.dtype([("id", "V16"), ("reader", ">i8"), ("wanted", "?")])

_FIGURES = {
    "position": int,
    **dict.fromkeys(["teaser_seconds", "dwell_seconds", "reading_ratio", "reading_speed"], float),
    **dict.fromkeys(["direction_changes", "intervals", *QUESTIONS], int),
}
COLUMNS: dict[str, type] = {
    **{"reader": str, "article": str, "time": datetime, **_FIGURES},
    **{"like_probability": float, "model": int, "confirmed": bool},
    **{"reading": str, "imported": bool, "paywalled": bool, "list": str, "topic": str},
    "cursor": str,
}


@dataclass(frozen=True)
class _Source:
    rows: str
    """SQL that ends in a condition on the readings `r`."""
    wanted: str
    day: date | None = None
    joined: str = ""
    """What `wanted` reads besides `r`."""


def feedback_table(conn: Connection, site: Site, since: str | None = None) -> tuple[Table, str]:
    """The table, and the cursor that continues it, which is also in its last row.

    `since` is such a cursor, or a time. The rows are read in short transactions of their own.
    """
    is_cursor = bool(since and re.fullmatch(r"c\d{1,17}", since))
    start = _start(site, since, is_cursor) if since else None
    # Every row that is still uncommitted has a `written_at` from here on.
    (settled,) = one(
        conn,
        """SELECT least(now(), min(xact_start)) FROM pg_stat_activity
           WHERE datname = current_database() AND backend_type = 'client backend'""",
    )
    values = {"site": site.id, "start": start}
    days, last_written = _changes(conn, values)
    # Taken from the data, so that two exports of the same readings are equal.
    resume = min(settled, last_written + _MICROSECOND if last_written else start or _EPOCH)
    cursor = f"c{max(resume - _EPOCH, timedelta()) // _MICROSECOND}"
    dated = "r.written_at" if is_cursor else "coalesce(r.time, r.written_at)"
    imported = _Source(
        "(SELECT *, false AS paywalled FROM readings WHERE imported AND clicked)",
        f"{dated} >= %(start)s" if start else "true",
    )
    # A view is written when it ends, so this holds all that began since, and those still open then.
    changed, joined = "r.written_at >= %(start)s" if start else "true", ""
    if start and is_cursor:
        changed, joined = "greatest(r.written_at, click.written_at) >= %(start)s", CLICK
    tracked = [_Source(VIEWS, changed, day, joined) for day in days]
    served, known = served_models(conn, site), qualities(conn, site)

    fetched = (
        (_fetch(source, values | {"ids": ids}), wanted)
        for source in [imported, *tracked]
        for ids, wanted in _batches(source, values)
    )

    def rows() -> Iterator[list[Any]]:
        last: list[Any] = []
        for batch in read_ahead(fetched):
            for row in _rows(*batch, served, known):
                if last:
                    yield last
                last = row
        if last:
            yield [*last[:-1], cursor]

    return Table(COLUMNS, rows()), cursor


def _start(site: Site, since: str, is_cursor: bool) -> datetime:
    try:
        return (
            _EPOCH + int(since[1:]) * _MICROSECOND if is_cursor else parse_moment(since, site.zone)
        )
    except ValueError:
        raise BadInput(
            f"since: {since[:50]!r} is neither the cursor of an earlier export nor a time like "
            "2026-03-31 or 2026-03-31T14:30."
        ) from None


def _changes(conn: Connection, values: Mapping[str, Any]) -> tuple[list[date], datetime | None]:
    """The days that have tracked readings to export, and when anything was last written."""
    recent = "site_id = %(site)s" + (" AND written_at >= %(start)s" if values["start"] else "")
    # A click may arrive after its reading, which may lie in the next day.
    rows = conn.execute(
        f"""SELECT day, max(written_at) AS written_at FROM views WHERE {recent} GROUP BY 1
            UNION ALL SELECT day + later, max(written_at)
                      FROM teaser_clicks, generate_series(0, 1) AS later WHERE {recent} GROUP BY 1
            UNION ALL SELECT NULL, max(written_at) FROM readings WHERE {recent} AND imported""",
        values,
    ).fetchall()
    times = [row.written_at for row in rows if row.written_at]
    return sorted({row.day for row in rows if row.day}), max(times, default=None)


def _batches(source: _Source, values: Mapping[str, Any]) -> Iterator[tuple[str, set[bytes]]]:
    """Ids of whole readers, whose habits the model needs, and which of those to write."""
    with transaction() as conn:
        [(packed,)] = fetch_joined(
            conn,
            f"""SELECT coalesce(string_agg(uuid_send(r.id)
                       || int8send(coalesce(r.reader, uuid_hash_extended(r.id, 0)))
                       || boolsend({source.wanted}), ''), '')
                FROM {source.rows} AS r {source.joined}
                WHERE r.site_id = %(site)s {"AND r.day = %(day)s" if source.day else ""}""",
            {**values, "day": source.day},
        )
    index = np.frombuffer(packed, _INDEX_ENTRY)
    index = index[np.isin(index["reader"], index["reader"][index["wanted"]])]
    index = index[index["reader"].argsort()]
    readers = index["reader"].astype(np.int64)
    starts = np.unique(readers.searchsorted(readers[::BATCH_READINGS]))
    for batch in np.split(index, starts[1:]) if len(index) else ():
        ids = "{" + batch["id"].tobytes().hex(",", 16) + "}"
        yield ids, set(batch["id"][batch["wanted"]].tolist())


def _fetch(source: _Source, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    with transaction() as conn:
        return fetch_joined(
            conn,
            f"""SELECT uuid_send(r.id), coalesce(r.reader_id, lpad(to_hex(r.reader), 16, '0')),
                       (SELECT kept.public_id FROM articles own JOIN articles kept
                        ON kept.id = coalesce(own.merged_into, own.id) WHERE own.id = r.article_id),
                       r.time, r.imported, r.paywalled, r.list, r.topic, {NUMBERS}
                FROM {source.rows} AS r {CLICK}
                WHERE r.id = ANY(%(ids)s::uuid[]) AND r.site_id + 0 = %(site)s
                      {"AND r.day = %(day)s" if source.day else ""}
                ORDER BY r.time, r.id""",
            {**values, "day": source.day},
        )


def _rows(
    found: list[tuple[Any, ...]],
    wanted: set[bytes],
    served: Served[Models] | None,
    known: Mapping[int, bool],
) -> Iterator[list[Any]]:
    first = -len(NUMBER_NAMES)
    places = [first + NUMBER_NAMES.index(name) for name in _FIGURES]
    # A paywalled view says nothing of the article, so it gets no probability.
    judged = [row for row in found if not row[5]]
    verdicts: dict[bytes, tuple[Any, ...]] = {}
    if served and served.model.like and served.model.standings.like and judged:
        matrix = Readings.of([row[first:] for row in judged], known).matrix()
        likes = served.model.like.like_probability(matrix).round(4).tolist()
        about = (served.version, served.model.standings.like.confirmed)
        verdicts = {row[0]: (like, *about) for row, like in zip(judged, likes, strict=True)}
    for row in found:
        if row[0] in wanted:
            verdict = verdicts.get(row[0], (None, None, None))
            yield [*row[1:4], *[row[at] for at in places], *verdict, row[0].hex(), *row[4:8], None]
