"""Connections to PostgreSQL."""

import atexit
import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import namedtuple_row
from psycopg_pool import ConnectionPool, PoolTimeout

from app.base.errors import BadInput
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
# A pool's retries back off without a ceiling; giving up early keeps recovery prompt.
RECONNECT_SECONDS = 2

_timed_out_at = -math.inf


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
        url = re.sub(r"^postgres(ql)?\+\w+:", "postgresql:", url)
        try:
            conninfo_to_dict(url)
        except psycopg.ProgrammingError:
            # libpq's own message would quote the password.
            raise BadInput(
                "DATABASE_URL is no PostgreSQL URL. Write it like "
                "postgresql://user:password@host/database, with special characters %-encoded."
            ) from None
        return url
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
        reconnect_timeout=RECONNECT_SECONDS,
        check=ConnectionPool.check_connection,
        open=True,
    )
    atexit.register(pool.close)
    return pool


@contextmanager
def transaction() -> Iterator[Connection]:
    """A pooled connection that commits when the block ends, and rolls back if it raises."""
    global _timed_out_at
    # While the database is away, a queue of requests must not wait its turn to wait in vain.
    is_away = time.monotonic() - _timed_out_at < 1
    try:
        with _pool().connection(timeout=0.1 if is_away else POOL_WAIT_SECONDS) as conn:
            _timed_out_at = -math.inf
            yield conn
    except PoolTimeout:
        _timed_out_at = time.monotonic()
        raise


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
