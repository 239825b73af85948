"""An ended view, and its row in `views`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import IntEnum
from operator import attrgetter
from typing import Annotated, Any
from uuid import UUID

from psycopg.rows import args_row
from pydantic_core import to_json

from app.base.database import Connection
from app.pageviews.partitions import ensure_partitions


class Kind(IntEnum):
    PAGE = 0
    ARTICLE = 1
    LIVE = 2
    GALLERY = 3
    VIDEO = 4


@dataclass(slots=True)
class View:
    """Each field is a column, of the SQL type in its annotation."""

    id: Annotated[UUID, "uuid"]
    site_id: Annotated[int, "int4"]
    started_at: Annotated[datetime, "timestamptz"]
    day: Annotated[date, "date"]
    seq: Annotated[int, "int4"]
    kind: Annotated[int, "int2"]
    trace: Annotated[bytes, "bytea"]
    """None once retention has dropped it. Such a view is never revised."""

    ended_at: Annotated[datetime | None, "timestamptz"] = None
    """When its last beacon arrived."""
    article_id: Annotated[int | None, "int4"] = None
    version_id: Annotated[int | None, "int4"] = None
    letters: Annotated[int, "int4"] = 0
    paywall_declared: Annotated[bool, "bool"] = False

    reader: Annotated[int | None, "int8"] = None
    """The hash of the day."""
    reader_id: Annotated[str | None, "text"] = None
    """The site's own."""
    device: Annotated[int, "int2"] = 0
    source: Annotated[int, "int2"] = 0
    referrer_host: Annotated[str | None, "text"] = None
    from_article_id: Annotated[int | None, "int4"] = None
    """The site's article that the referrer names."""
    campaign: Annotated[str | None, "text"] = None
    country: Annotated[str | None, "text"] = None
    segments: Annotated[list[str] | None, "text[]"] = None

    clicks: Annotated[list[int] | None, "int4[]"] = None
    """Ids of the `link_targets` that were clicked in the body."""
    teasers: Annotated[list[int] | None, "int4[]"] = None
    """Flat rows: id in `link_targets`, position, ms on screen, clicked."""
    answers: Annotated[dict[str, int] | None, "jsonb"] = None

    # The rest is derived by `changes.judge`.
    thresholds_id: Annotated[int, "int4"] = 0
    paywalled: Annotated[bool, "bool"] = False
    level: Annotated[int | None, "int2"] = None
    """None on a page that is no article."""
    finished: Annotated[bool, "bool"] = False
    dwell_ms: Annotated[int, "int4"] = 0
    engaged_ms: Annotated[int, "int4"] = 0
    header_ms: Annotated[int, "int4"] = 0
    body_ms: Annotated[int, "int4"] = 0
    comments_ms: Annotated[int, "int4"] = 0
    read_share: Annotated[float, "float4"] = 0.0
    reading_ratio: Annotated[float, "float4"] = 0.0
    reading_speed: Annotated[float, "float4"] = 0.0
    direction_changes: Annotated[int, "int2"] = 0
    intervals: Annotated[int, "int2"] = 0

    def copy(self) -> "View":
        """Several times as quick as `dataclasses.replace`."""
        return View(*_values(self))

    def has_figures_of(self, other: "View") -> bool:
        """Whether they are equal, apart from the thresholds that they were judged by."""
        return _figures(self) == _figures(other)


_TYPES = {name: annotation.__metadata__[0] for name, annotation in View.__annotations__.items()}
_COLUMNS = ", ".join(_TYPES)
_values = attrgetter(*_TYPES)
_figures = attrgetter(*_TYPES.keys() - {"thresholds_id"})


def select_views(conn: Connection, clauses: str, values: Any) -> list[View]:
    """`clauses` is all that follows FROM, from WHERE on."""
    with conn.cursor(binary=True, row_factory=args_row(View)) as cursor:
        return cursor.execute(f"SELECT {_COLUMNS} FROM views {clauses}", values).fetchall()


def lock_views(conn: Connection, site_id: int, ids: Iterable[UUID]) -> list[View]:
    # The `+ 0` keeps the planner from reading all of the site's views by that index.
    clauses = "WHERE id = ANY(%b) AND site_id + 0 = %s ORDER BY id FOR UPDATE"
    return select_views(conn, clauses, [list(ids), site_id])


def insert_views(conn: Connection, views: Sequence[View]) -> None:
    ensure_partitions(conn, {view.day for view in views})
    with conn.cursor().copy(f"COPY views ({_COLUMNS}) FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(list(_TYPES.values()))
        for view in views:
            copy.write_row(_values(view))


def update_views(conn: Connection, views: Sequence[View], stored: Sequence[View]) -> None:
    """In place, so that a transaction that waits for one of these rows finds its new state."""
    changed = [name for name in _TYPES if _column(views, name) != _column(stored, name)]
    rows = {str(view.id): {name: getattr(view, name) for name in changed} for view in views}
    if "trace" in changed:
        for row in rows.values():
            row["trace"] = f"\\x{row['trace'].hex()}"
    columns = ", ".join(changed)
    # Looked up by key: the planner would make a join quadratic, as it expects one row here.
    conn.execute(
        f"""UPDATE views SET written_at = now(), ({columns}) = (
                SELECT {columns}
                FROM jsonb_populate_record(NULL::views, %(rows)s::jsonb -> views.id::text))
            WHERE {_THESE}""",
        _these(views) | {"rows": to_json(rows).decode()},
    )


def confirm_views(conn: Connection, views: Sequence[View], thresholds_id: int) -> None:
    """Note that stored views have the same figures under other thresholds."""
    query = f"UPDATE views SET thresholds_id = %(thresholds)s WHERE {_THESE}"
    conn.execute(query, _these(views) | {"thresholds": thresholds_id})


_THESE = "views.id = ANY(%(ids)b) AND views.day = ANY(%(days)s) AND views.site_id + 0 = %(site)s"


def _these(views: Sequence[View]) -> dict[str, Any]:
    days = list(set(_column(views, "day")))
    return {"ids": _column(views, "id"), "days": days, "site": views[0].site_id}


def _column(views: Sequence[View], name: str) -> list[Any]:
    return list(map(attrgetter(name), views))
