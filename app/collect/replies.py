"""What `/collect` answers."""

import json
from typing import NamedTuple

from app.collect.refusals import STATUS, Refused

RETRY_AFTER = {429: b"30", 503: b"5"}


class Reply(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes = b""


_CORS = [(b"access-control-allow-origin", b"*")]

COMMITTED = Reply(204, _CORS)
PREFLIGHT = Reply(
    204,
    [
        *_CORS,
        (b"access-control-allow-methods", b"POST"),
        (b"access-control-allow-headers", b"*"),
        (b"access-control-max-age", b"86400"),
    ],
)
WRONG_METHOD = Reply(405, [(b"allow", b"POST, OPTIONS"), (b"content-length", b"0")])


def refusal_reply(refusal: Refused) -> Reply:
    status = STATUS[refusal.outcome]
    body = json.dumps({"reason": refusal.outcome, "detail": refusal.detail}).encode()
    headers = [
        *_CORS,
        (b"access-control-expose-headers", b"Readgauge-Refused, Retry-After"),
        (b"content-type", b"application/json"),
        (b"content-length", b"%d" % len(body)),
        (b"readgauge-refused", f"{refusal.outcome}: {refusal.detail}".encode("unicode_escape")),
    ]
    if status in RETRY_AFTER:
        headers.append((b"retry-after", RETRY_AFTER[status]))
    return Reply(status, headers, body)
