"""The short cut for beacons, on real sockets."""

import json
import re
import socket
import threading
import time

import pytest

from app.collect.protocol import MAX_HEAD_BYTES
from app.server import serving
from app.server.application import Application
from tests.beacons import BROWSER, beacon
from tests.processes import wait_for

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"


@pytest.fixture
def server(site, monkeypatch):
    monkeypatch.setattr(serving, "KEEP_ALIVE_SECONDS", 2)
    monkeypatch.setattr("gc.freeze", lambda: None)
    web, listener = serving.WebServer(Application()), serving.listen("127.0.0.1", 0)
    thread = threading.Thread(target=web.run, args=[[listener]])
    thread.start()
    wait_for(lambda: web.started)
    address = listener.getsockname()
    web.connect = lambda: socket.create_connection(address, 30)
    yield web
    web.should_exit = True
    thread.join()


def request(fields=None, *lines, version="1.1", chunked=False):
    body = json.dumps(fields or beacon()).encode()
    framing = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {len(body)}"
    head = [f"POST /collect HTTP/{version}", "Host: x", f"User-Agent: {BROWSER}", framing, *lines]
    return "\r\n".join([*head, "\r\n"]).encode() + (
        b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body) if chunked else body
    )


def until_closed(wire):
    with wire:
        return b"".join(iter(lambda: wire.recv(65536), b""))


def statuses(replies):
    return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", replies)]


def stored(conn):
    return conn.execute("SELECT count(*) FROM inbox").fetchone().count


@pytest.mark.parametrize("piece", [1, 97, 1_000_000])
def test_replies_keep_their_order_however_requests_are_cut_or_pipelined(conn, server, piece):
    exchanges = [
        (request(), [204]),
        (HEALTH, [200]),
        (request(beacon(seq=-1)), [400]),
        (request(chunked=True), [204]),
        (request(beacon(site="other.example")), [403]),
        (request(None, "Expect: 100-continue"), [100, 204]),
        (request(None, "Connection: close"), [204]),
    ]
    data, wire = b"".join(sent for sent, _ in exchanges), server.connect()
    for start in range(0, len(data), piece):
        wire.sendall(data[start : start + piece])
    assert statuses(until_closed(wire)) == [status for _, got in exchanges for status in got]
    assert stored(conn) == 4


@pytest.mark.parametrize("fields", [beacon(), beacon(v=2), beacon(url="https://copy.example/")])
def test_both_ways_give_the_same_reply(server, fields):
    replies = []
    for chunked in (False, True):
        wire = server.connect()
        wire.sendall(request(fields, "Connection: close", chunked=chunked))
        replies.append(re.sub(rb"date: .*\n", b"", until_closed(wire)))
    assert replies[0] == replies[1]


def test_an_old_proxy_and_a_large_body_are_answered(server):
    for sent, status in [
        (request(version="1.0"), 204),
        (request(beacon(title="x" * 40_000), "Connection: close"), 413),
    ]:
        wire = server.connect()
        wire.sendall(sent)
        assert statuses(until_closed(wire)) == [status]


def test_endless_headers_are_refused(server):
    wire = server.connect()
    wire.sendall(b"POST /collect HTTP/1.1\r\nOrigin: ".ljust(MAX_HEAD_BYTES + 1, b"x"))
    assert statuses(until_closed(wire)) == [400]


def test_a_connection_that_rests_in_a_storm_of_refusals_is_read_again(server, monkeypatch):
    monkeypatch.setattr("app.collect.protocol.REFUSALS_A_SECOND", 2)
    with server.connect() as wire:
        for fields, status in [(beacon(v=2), 400)] * 3 + [(beacon(), 204)]:
            wire.sendall(request(fields))
            assert statuses(wire.recv(65536)) == [status]


def test_readers_who_leave_or_fall_silent_cost_no_one_else(conn, server):
    with server.connect() as hasty:
        hasty.sendall(request())
    idle, halted = server.connect(), server.connect()
    halted.sendall(request()[:-10])
    idle.sendall(request())
    assert (statuses(until_closed(idle)), until_closed(halted)) == ([204], b"")
    assert stored(conn) == 2


def test_stopping_answers_the_beacon_that_is_being_committed(conn, server):
    wire = server.connect()
    with conn.transaction():
        conn.execute("LOCK inbox")
        wire.sendall(request())
        waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'inbox'::regclass"
        wait_for(lambda: conn.execute(waiting).rowcount)
        server.should_exit = True
        time.sleep(0.3)
    assert (statuses(until_closed(wire)), stored(conn)) == ([204], 1)
