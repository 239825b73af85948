"""uvicorn's HTTP protocol, with a short cut for plain beacons.

Its task, events and timer for each request cost three times as much as taking a beacon. Whatever
is unusual (chunked, too large, pipelined, waiting for a 100) goes its long way, to `endpoint`.
"""

import asyncio
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from app.collect.beacon import MAX_BEACON_BYTES
from app.collect.replies import COMMITTED, Reply

MAX_HEAD_BYTES = 64 * 1024
REFUSALS_A_SECOND = 4000
LONGEST_REST_SECONDS = 2


class _Exchange:
    """Stands in for uvicorn's `cycle`, by which it queues pipelined requests and drains."""

    message_event = asyncio.Event()  # It is set at a lost connection, and never awaited.
    response_started = response_complete = False

    def __init__(self, keep_alive: bool) -> None:
        self.keep_alive = keep_alive


def _encode(reply: Reply, keep_alive: bool) -> bytes:
    headers = reply.headers if keep_alive else [*reply.headers, (b"connection", b"close")]
    lines = b"".join(b"%b: %b\r\n" % header for header in headers)
    return b"%b%b\r\n%b" % (STATUS_LINE[reply.status], lines, reply.body)


_COMMITTED = _encode(COMMITTED, keep_alive=True)


class BeaconProtocol(HttpToolsProtocol):
    """The application's lifespan state holds the `collector` and its `collector_paths`."""

    cycle: Any
    _exchange: _Exchange
    _body: bytes | None = None
    """Of the beacon that is arriving by the short cut."""
    _head_bytes = 0
    _rested_until: ClassVar[float] = 0
    _answered = False
    _idle_check: asyncio.TimerHandle | None = None

    def data_received(self, data: bytes) -> None:
        """uvicorn would gather headers without end."""
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers may have {MAX_HEAD_BYTES:,} bytes at most.")

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        if not self._is_plain_beacon():
            return super().on_headers_complete()
        keep_alive = self.parser.should_keep_alive() and self.parser.get_http_version() == "1.1"
        self.cycle = self._exchange = _Exchange(keep_alive)
        self._body = b""
        if not self._idle_check:
            self._check_idleness_later()

    def _is_plain_beacon(self) -> bool:
        if self.url not in self.app_state["collector_paths"]:
            return False
        length = dict(self.headers).get(b"content-length")
        return (
            length is not None
            and int(length) <= MAX_BEACON_BYTES
            and self.parser.get_method() == b"POST"
            and (self.cycle is None or self.cycle.response_complete)
            and not (self.expect_100_continue or self.flow.write_paused)
            and not self.parser.should_upgrade()
        )

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        if self._body is None:
            return super().on_body(body)
        self._body += body

    def on_message_complete(self) -> None:
        if self._body is None:
            return super().on_message_complete()
        body, self._body = self._body, None
        peer = self.client[0] if self.client else ""
        self.app_state["collector"].take(self.headers, peer, body, self._answer)

    def _answer(self, reply: Reply) -> None:
        self._exchange.response_complete = self._answered = True
        if self.transport.is_closing():
            return
        keep_alive = self._exchange.keep_alive
        is_usual = keep_alive and reply is COMMITTED
        self.transport.write(_COMMITTED if is_usual else _encode(reply, keep_alive))
        if not keep_alive:
            self.transport.close()
        elif self.pipeline:
            self.on_response_complete()
        elif not is_usual:
            self._rest()

    def _rest(self) -> None:
        """In a storm of refusals, read the refused connections again only in turn.

        Clients that come back at once would keep the event loop from all else, commits included.
        """
        now = self.loop.time()
        turn = max(now, BeaconProtocol._rested_until + 1 / REFUSALS_A_SECOND)
        BeaconProtocol._rested_until = turn = min(turn, now + LONGEST_REST_SECONDS)
        if turn - now > 0.01:
            self.flow.pause_reading()
            self.loop.call_at(turn, self._wake)

    def _wake(self) -> None:
        if not self.transport.is_closing():
            self.flow.resume_reading()

    def _check_idleness_later(self) -> None:
        self._answered = False
        self._idle_check = self.loop.call_later(self.timeout_keep_alive, self._close_if_idle)

    def _close_if_idle(self) -> None:
        """One timer for each connection. After another kind of request, uvicorn's own holds."""
        self._idle_check = None
        if self.cycle is self._exchange:
            is_committing = self._body is None and not self._exchange.response_complete
            if self._answered or is_committing:
                self._check_idleness_later()
            else:
                self.transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._idle_check:
            self._idle_check.cancel()
        super().connection_lost(exc)
