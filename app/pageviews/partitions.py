"""The monthly partitions of `views`, made when a view first needs one."""

from collections.abc import Iterable
from datetime import date, timedelta

from app.base.database import Connection, Lock, lock, one


def partition_name(day: date) -> str:
    return f"views_{day:%Y_%m}"


def ensure_partitions(conn: Connection, days: Iterable[date]) -> None:
    for first in sorted({day.replace(day=1) for day in days}):
        name = partition_name(first)
        if _exists(conn, name):
            continue
        lock(conn, Lock.PARTITIONS)
        if not _exists(conn, name):
            following = (first + timedelta(days=31)).replace(day=1)
            # Unlike CREATE … PARTITION OF, attaching waits for no reader, a backup included.
            conn.execute(f"CREATE TABLE {name} (LIKE views INCLUDING DEFAULTS)")
            conn.execute(
                f"ALTER TABLE views ATTACH PARTITION {name} "
                f"FOR VALUES FROM ('{first}') TO ('{following}')"
            )


def _exists(conn: Connection, name: str) -> bool:
    # Not to_regclass, whose cache may miss a table that was created while we waited.
    query = """SELECT EXISTS (SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid
                              WHERE inhparent = 'views'::regclass AND relname = %s)"""
    return one(conn, query, [name]).exists
