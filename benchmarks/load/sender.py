"""Sends requests to a port of this machine, for a time. Lean, as it shares the server's cores."""

import asyncio
import time
from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import httptools
import numpy as np
import uvloop

from benchmarks.load.traffic import Request

LAST_REPLY_SECONDS = 15


@dataclass
class Result:
    seconds: float = 0
    statuses: Counter[int] = field(default_factory=Counter)
    latencies: "array[float]" = field(default_factory=lambda: array("f"))

    @property
    def rate(self) -> float:
        return self.statuses[204] / self.seconds

    def describe(self, yardstick: float) -> str:
        return (
            f"{self.rate:,.0f} beacons/s, {self.rate / yardstick:.1f} times the textbook route, "
            f"p99 {np.percentile(self.latencies, 99) * 1000:.0f} ms, "
            f"{self.statuses.total() - self.statuses[204]} refused"
        )


def send(
    port: int,
    requests: Iterator[Request],
    *,
    seconds: float,
    connections: int,
    rate: float | None = None,
    on_reply: Callable[[Request, int], None] = lambda request, status: None,
    is_over: Callable[[], bool] = lambda: False,
    hosts: Sequence[str] = ("127.0.0.1",),
) -> Result:
    """As fast as replies come or, with `rate`, on a schedule from which latency then counts.

    The status is 0 where the connection broke.
    """
    addresses = cycle((host, port) for host in hosts)
    return uvloop.run(_Run(addresses, requests, rate, on_reply).run(seconds, connections, is_over))


class _Run:
    def __init__(
        self,
        addresses: Iterator[tuple[str, int]],
        requests: Iterator[Request],
        rate: float | None,
        on_reply: Callable[[Request, int], None],
    ) -> None:
        self.addresses, self.requests, self.rate, self.on_reply = (
            addresses,
            requests,
            rate,
            on_reply,
        )
        self.result = Result()
        self.idle: deque[_Connection] = deque()
        self.open: set[_Connection] = set()
        self.sent = 0
        self.start = self.end = 0.0

    async def run(self, seconds: float, connections: int, is_over: Callable[[], bool]) -> Result:
        await self._connect(connections)
        self.start = time.perf_counter()
        self.end = self.start + seconds
        while time.perf_counter() < self.end:
            if is_over():
                self.end = time.perf_counter()
            await self._connect(connections)
            self.send_due()
            await asyncio.sleep(0.002)
        while any(connection.request for connection in self.open):
            if time.perf_counter() > self.end + LAST_REPLY_SECONDS:
                break
            await asyncio.sleep(0.002)
        self.result.seconds = time.perf_counter() - self.start
        for connection in self.open:
            connection.transport.abort()
        await asyncio.sleep(0)
        return self.result

    async def _connect(self, connections: int) -> None:
        loop = asyncio.get_running_loop()
        try:
            while len(self.open) < connections:
                await loop.create_connection(lambda: _Connection(self), *next(self.addresses))
        except OSError:
            await asyncio.sleep(0.05)

    def send_due(self) -> None:
        now = time.perf_counter()
        while self.idle and now < self.end:
            due = self.start + self.sent / self.rate if self.rate else now
            if due > now:
                return
            if (connection := self.idle.popleft()) in self.open:
                connection.request, connection.due = next(self.requests), due
                connection.transport.write(connection.request.data)
                self.sent += 1


class _Connection(asyncio.Protocol):
    def __init__(self, run: _Run) -> None:
        self.run = run
        self.parser = httptools.HttpResponseParser(self)
        self.request: Request | None = None
        self.due = 0.0

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        self.run.open.add(self)
        self.run.idle.append(self)

    def data_received(self, data: bytes) -> None:
        self.parser.feed_data(data)

    def on_message_complete(self) -> None:
        self._finish(self.parser.get_status_code())
        self.run.idle.append(self)
        if not self.run.rate:
            self.run.send_due()

    def connection_lost(self, error: Exception | None) -> None:
        self.run.open.discard(self)
        self._finish(0)

    def _finish(self, status: int) -> None:
        if self.request:
            self.run.result.statuses[status] += 1
            self.run.result.latencies.append(time.perf_counter() - self.due)
            self.run.on_reply(self.request, status)
        self.request = None
