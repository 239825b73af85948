"""`/collect` as a bare ASGI callable, for the requests that `protocol` leaves to the server."""

import asyncio

from starlette.types import Receive, Scope, Send

from app.collect.beacon import MAX_BEACON_BYTES
from app.collect.collector import Collector
from app.collect.refusals import Outcome, Refused
from app.collect.replies import PREFLIGHT, WRONG_METHOD, Reply


async def collect(collector: Collector, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["method"] == "POST":
        reply = await _post(collector, scope, receive)
    else:
        reply = PREFLIGHT if scope["method"] == "OPTIONS" else WRONG_METHOD
    await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
    await send({"type": "http.response.body", "body": reply.body})


async def _post(collector: Collector, scope: Scope, receive: Receive) -> Reply:
    replies: asyncio.Queue[Reply] = asyncio.Queue()
    try:
        body = await _read_body(scope, receive)
    except Refused as refusal:
        collector.refuse(refusal, replies.put_nowait)
    else:
        peer = scope["client"][0] if scope.get("client") else ""
        collector.take(scope["headers"], peer, body, replies.put_nowait)
    return await replies.get()


async def _read_body(scope: Scope, receive: Receive) -> bytes:
    body = b""
    if int(dict(scope["headers"]).get(b"content-length", 0)) <= MAX_BEACON_BYTES:
        while len(body) <= MAX_BEACON_BYTES:
            message = await receive()
            body += message.get("body", b"")
            if not message.get("more_body") and len(body) <= MAX_BEACON_BYTES:
                return body
    raise Refused(Outcome.TOO_LARGE, f"A beacon may have {MAX_BEACON_BYTES:,} bytes at most.")
