"""Many rows in one statement."""

from collections.abc import Iterable, Sequence
from typing import Any

from app.base.database import Connection


def copy_rows(
    conn: Connection, table: str, columns: dict[str, str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert `rows`. `columns` gives each column's type."""
    statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT BINARY)"
    with conn.cursor().copy(statement) as copy:
        copy.set_types(list(columns.values()))
        for row in rows:
            copy.write_row(row)


def as_columns(rows: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """The arrays that `unnest` turns back into these rows."""
    return [list(column) for column in zip(*rows, strict=True)]


def new_keys(conn: Connection, table: str, count: int) -> list[int]:
    if not count:
        return []
    rows = conn.execute(
        "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass)) AS key "
        "FROM generate_series(1, %s::int)",
        [table, count],
    )
    return [row.key for row in rows]


def refresh_statistics(conn: Connection) -> None:
    """After an import, the planner may take these for empty and read a whole index for each row."""
    conn.execute(
        """ANALYZE (SKIP_LOCKED) articles (id, site_id, kind, merged_into), article_aliases,
               article_texts, article_revisions (article_id, number)"""
    )
