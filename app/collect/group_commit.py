"""Commits waiting beacons together: all that arrive during one COPY go into the next."""

import asyncio
import time
from collections.abc import Callable

import psycopg

from app.base.database import CONNECTION_OPTIONS, database_url
from app.base.logs import log
from app.base.stalls import WatchedAsyncConnection
from app.collect import inbox
from app.collect.refusals import Outcome, Refused

MAX_WAITING_BEACONS = 10_000
MAX_WAITING_BYTES = 32 * 1024 * 1024
STALL_SECONDS = 5
# After a failed write, beacons wait no longer than this behind the next attempt.
ATTEMPT_SECONDS = 0.5
# A commit costs the database as much as some fifty rows, so under load it pays to gather more.
GATHER_SECONDS = 0.004


class GroupCommit:
    def __init__(self, on_commit: Callable[[float], None]) -> None:
        self._on_commit = on_commit
        self._rows: list[bytes] = []
        self._waiters: list[Callable[[bool], None]] = []
        self._bytes = 0
        self._writer: asyncio.Task[None] | None = None
        self._conn: WatchedAsyncConnection | None = None
        self._failing = False
        self._started = 0.0

    def submit(self, row: bytes, waiter: Callable[[bool], None]) -> None:
        """`waiter` is told whether the row was committed."""
        if len(self._rows) >= MAX_WAITING_BEACONS or self._bytes >= MAX_WAITING_BYTES:
            raise Refused(Outcome.OVERLOADED, "Too many beacons are waiting for the database.")
        if self._failing and self._writer and time.monotonic() - self._started > ATTEMPT_SECONDS:
            raise Refused(Outcome.DATABASE_AWAY, "The database does not answer.")
        self._rows.append(row)
        self._waiters.append(waiter)
        self._bytes += len(row)
        if self._writer is None:
            self._started = time.monotonic()
            self._writer = asyncio.create_task(self._write_while_waiting())

    async def close(self) -> None:
        if self._writer:
            await self._writer
        await self._drop_connection()

    async def _write_while_waiting(self) -> None:
        try:
            while self._rows:
                rows, waiters = self._rows, self._waiters
                self._rows, self._waiters, self._bytes = [], [], 0
                committed = False
                try:
                    committed = await self._write(inbox.copy_data(rows))
                    if not committed and time.monotonic() - self._started >= STALL_SECONDS:
                        # Those who queued meanwhile have waited long enough, too.
                        waiters += self._waiters
                        self._rows, self._waiters, self._bytes = [], [], 0
                finally:
                    for waiter in waiters:
                        waiter(committed)
                if self._rows:
                    await asyncio.sleep(GATHER_SECONDS)
        finally:
            self._writer = None

    async def _write(self, data: bytes) -> bool:
        # A kept connection may have died since its last use. Writing twice harms nothing.
        for _ in range(2 if self._conn else 1):
            started = self._started = time.monotonic()
            try:
                await self._copy(data)
            except psycopg.Error as error:
                cause = str(error).partition("\n")[0]
                await self._drop_connection()
                if time.monotonic() - started >= STALL_SECONDS:
                    break
            else:
                self._on_commit(time.monotonic() - started)
                if self._failing:
                    log.info("Beacons are being stored again")
                self._failing = False
                return True
        if not self._failing:
            log.error("Beacons cannot be stored", cause=cause)
        self._failing = True
        return False

    async def _copy(self, data: bytes) -> None:
        if self._conn is None:
            self._conn = await WatchedAsyncConnection.connect(
                database_url(), autocommit=True, **CONNECTION_OPTIONS
            )
        self._conn.patience = STALL_SECONDS
        async with self._conn.cursor().copy(inbox.COPY) as copy:
            await copy.write(data)

    async def _drop_connection(self) -> None:
        if self._conn:
            await self._conn.close()
        self._conn = None
