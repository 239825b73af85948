"""Connections that give up on a silent server.

TCP's own timeouts notice a cut cable, but not a frozen server or a proxy that passes nothing on.
"""

import os
import socket
import time
from contextlib import suppress
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen

Result = TypeVar("Result")


class WatchedConnection(psycopg.Connection[Any]):
    patience: float | None = None
    """Seconds without an answer after which the connection is cut; None for no limit."""

    def wait(self, gen: PQGen[Result], *args: Any, **kwargs: Any) -> Result:
        watched = _watched(gen, self, self.patience) if self.patience else gen
        return super().wait(watched, *args, **kwargs)


class WatchedAsyncConnection(psycopg.AsyncConnection[Any]):
    patience: float = 30

    async def wait(self, gen: PQGen[Result], *args: Any, **kwargs: Any) -> Result:
        return await super().wait(_watched(gen, self, self.patience), *args, **kwargs)


def _watched(
    gen: PQGen[Result], conn: psycopg.BaseConnection[Any], seconds: float
) -> PQGen[Result]:
    """psycopg resumes `gen` when the socket is ready, and ten times a second when it is not."""
    heard = time.monotonic()
    try:
        wanted = next(gen)
        while True:
            if ready := (yield wanted):
                heard = time.monotonic()
            elif time.monotonic() - heard > seconds:
                _cut(conn)
            wanted = gen.send(ready)
    except StopIteration as end:
        return end.value


def _cut(conn: psycopg.BaseConnection[Any]) -> None:
    # Cancelling the query would itself wait for the stalled server.
    with suppress(OSError), socket.socket(fileno=os.dup(conn.fileno())) as wire:
        wire.shutdown(socket.SHUT_RDWR)
