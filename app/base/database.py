"""Connections to PostgreSQL."""

import atexit
import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import Any

import psycopg
from psycopg.rows import namedtuple_row
from psycopg_pool import ConnectionPool

from app.base.settings import settings

Connection = psycopg.Connection[Any]

CONNECTION_OPTIONS: dict[str, Any] = {
    "prepare_threshold": None,  # PgBouncer would hand a prepared statement to another client.
    "client_encoding": "utf8",
    "application_name": "readgauge",
    "connect_timeout": 5,
    # A cut cable sends no reset; without these a query would wait for hours.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
POOL_SIZE = 12
POOL_WAIT_SECONDS = 5


class Lock(IntEnum):
    """The first key of each advisory lock, listed here so that no two uses share one."""

    MIGRATION = 1
    INBOX_SHARD = 2
    PARTITIONS = 3
    FIRST_USER = 4


@cache
def database_url() -> str:
    """The outside server's URL, or that of the private one, which is started if need be."""
    if url := settings().database_url:
        # Other Python services name their driver in the URL, and people paste that.
        return re.sub(r"^postgres(ql)?\+\w+:", "postgresql:", url)
    from app.base.private_postgres import start_private_postgres

    return start_private_postgres()


def connect(*, autocommit: bool = False) -> Connection:
    """A connection outside the pool. A failure names its cause, which the pool's does not."""
    return psycopg.connect(
        database_url(), autocommit=autocommit, row_factory=namedtuple_row, **CONNECTION_OPTIONS
    )


@cache
def _pool() -> ConnectionPool[Connection]:
    pool: ConnectionPool[Connection] = ConnectionPool(
        database_url(),
        kwargs={**CONNECTION_OPTIONS, "row_factory": namedtuple_row},
        min_size=1,
        max_size=POOL_SIZE,
        max_idle=60,
        timeout=POOL_WAIT_SECONDS,
        # Retries back off without a ceiling; giving up early keeps recovery prompt.
        reconnect_timeout=2,
        check=ConnectionPool.check_connection,
        open=True,
    )
    atexit.register(pool.close)
    return pool


@contextmanager
def transaction() -> Iterator[Connection]:
    """A pooled connection that commits when the block ends, and rolls back if it raises."""
    with _pool().connection() as conn:
        yield conn


def disconnect() -> None:
    """Close the pool. The next use reads the settings again."""
    if _pool.cache_info().currsize:
        _pool().close()
    _pool.cache_clear()
    database_url.cache_clear()


def lock(conn: Connection, kind: Lock, key: int = 0) -> None:
    """Wait for an advisory lock, and hold it until the transaction ends."""
    conn.execute("SELECT pg_advisory_xact_lock(%s::int, %s::int)", [int(kind), key])


def one(conn: Connection, query: Any, values: Any = None) -> Any:
    """The row of a query that always gives one, such as an aggregate or an INSERT."""
    return next(iter(conn.execute(query, values)))
