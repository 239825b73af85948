"""Connections to PostgreSQL."""

import atexit
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import Any

import psycopg
from psycopg.rows import namedtuple_row
from psycopg_pool import ConnectionPool, PoolTimeout

from app.base.outside_url import libpq_url
from app.base.settings import settings
from app.base.stalls import WatchedConnection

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
CHECK_SECONDS = 3
# A pool's retries back off without a ceiling; giving up early keeps recovery prompt.
RECONNECT_SECONDS = 2

_pools: dict[str, ConnectionPool[WatchedConnection]] = {}
_pools_lock = threading.Lock()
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
        return libpq_url(url)
    from app.base.private_postgres import start_private_postgres

    return start_private_postgres()


def connect(*, autocommit: bool = False, patience: float | None = None) -> Connection:
    """A connection outside the pool. A failure names its cause, which the pool's does not."""
    conn = WatchedConnection.connect(
        database_url(), autocommit=autocommit, row_factory=namedtuple_row, **CONNECTION_OPTIONS
    )
    conn.patience = patience
    return conn


def _pool(url: str) -> ConnectionPool[WatchedConnection]:
    with _pools_lock:
        if url not in _pools:
            _pools[url] = _open_pool(url)
        return _pools[url]


def _open_pool(url: str) -> ConnectionPool[WatchedConnection]:
    def check(conn: WatchedConnection) -> None:
        conn.patience = CHECK_SECONDS
        try:
            pool.check_connection(conn)
        except psycopg.OperationalError:
            # The others have most likely died with it, and the pool pauses after each it finds.
            pool.drain()
            raise

    pool = ConnectionPool(
        url,
        connection_class=WatchedConnection,
        kwargs={**CONNECTION_OPTIONS, "row_factory": namedtuple_row},
        min_size=1,
        max_size=POOL_SIZE,
        max_idle=60,
        timeout=POOL_WAIT_SECONDS,
        reconnect_timeout=RECONNECT_SECONDS,
        check=check,
        open=True,
    )
    atexit.register(pool.close)
    return pool


@contextmanager
def transaction(*, patience: float | None = None, url: str = "") -> Iterator[Connection]:
    """A pooled connection that commits when the block ends, and rolls back if it raises.

    With `patience`, either end hangs up on the other after so many seconds of silence. That is for
    loops that must go on, and for transactions that hold locks which those need.
    `url` is for tasks on a Dask cluster, whose workers have none of our settings.
    """
    global _timed_out_at
    # While the database is away, a queue of requests must not wait its turn to wait in vain.
    is_away = time.monotonic() - _timed_out_at < 1
    pool = _pool(url or database_url())
    try:
        with pool.connection(timeout=0.1 if is_away else POOL_WAIT_SECONDS) as conn:
            _timed_out_at = -math.inf
            conn.patience = patience
            if patience:
                # A session that waits for a lock does not notice that its client has left, so it
                # gives up first.
                conn.execute(
                    f"SET LOCAL idle_in_transaction_session_timeout = '{patience}s';"
                    f"SET LOCAL lock_timeout = '{patience / 2}s'"
                )
            yield conn
    except PoolTimeout:
        _timed_out_at = time.monotonic()
        raise


def disconnect() -> None:
    """Close the pool. The next use reads the settings again."""
    while _pools:
        _pools.popitem()[1].close()
    database_url.cache_clear()


def lock(conn: Connection, kind: Lock, key: int = 0) -> None:
    """Wait for an advisory lock, and hold it until the transaction ends."""
    conn.execute("SELECT pg_advisory_xact_lock(%s::int, %s::int)", [int(kind), key])


def one(conn: Connection, query: Any, values: Any = None) -> Any:
    """The row of a query that always gives one, such as an aggregate or an INSERT."""
    return next(iter(conn.execute(query, values)))
