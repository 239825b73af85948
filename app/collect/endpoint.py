"""`POST /collect`, as a bare ASGI callable: a framework's routing would cost more than the work."""

import asyncio
import json
import time
from contextlib import suppress

import psycopg
from starlette.types import Message, Receive, Scope, Send

from app.base.database import transaction
from app.base.proxies import client_address
from app.base.settings import settings
from app.collect.admission import Headers, RateLimit, admit, host_of, page_hosts
from app.collect.beacon import MAX_BEACON_BYTES, parse_beacon, without_unstorable
from app.collect.directory import Directory, Listing
from app.collect.group_commit import GroupCommit
from app.collect.intake import Intake
from app.collect.refusals import STATUS, Outcome, Refused

HOUSEKEEPING_SECONDS = 1
RETRY_AFTER = {429: b"30", 503: b"5"}

_CORS = [(b"access-control-allow-origin", b"*")]
_PREFLIGHT = [
    *_CORS,
    (b"access-control-allow-methods", b"POST"),
    (b"access-control-allow-headers", b"*"),
    (b"access-control-max-age", b"86400"),
]
_COMMITTED: Message = {"type": "http.response.start", "status": 204, "headers": _CORS}
_NO_BODY: Message = {"type": "http.response.body"}


class Collector:
    def __init__(self) -> None:
        self._directory = Directory()
        self._intake = Intake()
        self._commit = GroupCommit(lambda seconds: self._intake.commits.append(seconds))
        self._rate_limit = RateLimit(settings().collect_rate_limit)

    async def start(self) -> None:
        self._housekeeping = asyncio.create_task(self._keep_house())

    async def stop(self) -> None:
        self._housekeeping.cancel()
        await self._commit.close()
        await self._save_intake()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            if scope["method"] == "OPTIONS":
                return await _reply(send, 204, _PREFLIGHT)
            return await _reply(send, 405, [(b"allow", b"POST, OPTIONS")])

        now = time.time()
        headers = dict(scope["headers"])
        peer = scope["client"][0] if scope.get("client") else ""
        forwarded_for = _forwarded_for(scope) if b"x-forwarded-for" in headers else ""
        address = client_address(peer, forwarded_for)
        site_id = 0
        try:
            self._rate_limit.check(address, now)
            body = without_unstorable(await _read_body(receive, headers))
            beacon = parse_beacon(body)
            name, hosts = host_of(beacon.site), page_hosts(beacon, headers)
            listing = self._directory.listings.get(name)
            if not listing or now >= listing.salt_expires or not hosts <= listing.site.hosts:
                listing = await self._look_again(name)
            site_id = listing.site.id
            for host in hosts - listing.site.hosts:
                detail = f"{host} is no host of {listing.site.domain}. Add it as an alias."
                raise Refused(Outcome.UNREGISTERED_HOST, detail, host)
            row = admit(listing, beacon, body, headers, peer, address, now)
            if not await self._commit.submit(row):
                raise Refused(Outcome.DATABASE_AWAY, "The database did not take the beacon.")
        except Refused as refusal:
            self._intake.count(site_id, refusal.outcome, refusal.detail, refusal.host)
            return await _refuse(send, refusal)

        self._intake.beacons[site_id, Outcome.ACCEPTED, ""] += 1
        if forwarded_for and address == client_address(peer, ""):
            self._intake.count(site_id, Outcome.UNTRUSTED_PROXY, _PROXY_ADVICE)
        await send(_COMMITTED)
        await send(_NO_BODY)

    async def _look_again(self, name: str) -> Listing:
        await self._directory.refresh()
        if listing := self._directory.listings.get(name):
            return listing
        raise Refused(Outcome.UNKNOWN_SITE, f"There is no site {name}.", name)

    async def _keep_house(self) -> None:
        while True:
            with suppress(Refused):
                await self._directory.refresh()
            await self._save_intake()
            await asyncio.sleep(HOUSEKEEPING_SECONDS)

    async def _save_intake(self) -> None:
        intake, self._intake = self._intake, Intake()

        def save() -> None:
            with transaction() as conn:
                intake.save(conn)

        try:
            if intake.beacons:
                await asyncio.to_thread(save)
        except psycopg.Error:
            for (site_id, outcome, _), beacons in intake.beacons.items():
                self._intake.beacons[site_id, outcome, ""] += beacons


_PROXY_ADVICE = (
    "Beacons come through a proxy that is not in READGAUGE_TRUSTED_PROXIES, so all readers seem "
    "to share its address and country."
)


def _forwarded_for(scope: Scope) -> str:
    # Some proxies add a header line of their own instead of extending the last one.
    lines = [value for name, value in scope["headers"] if name == b"x-forwarded-for"]
    return b",".join(lines).decode("latin-1")


async def _read_body(receive: Receive, headers: Headers) -> bytes:
    body = b""
    if int(headers.get(b"content-length", 0)) <= MAX_BEACON_BYTES:
        while len(body) <= MAX_BEACON_BYTES:
            message = await receive()
            body += message.get("body", b"")
            if not message.get("more_body") and len(body) <= MAX_BEACON_BYTES:
                return body
    raise Refused(Outcome.TOO_LARGE, f"A beacon may have {MAX_BEACON_BYTES:,} bytes at most.")


async def _refuse(send: Send, refusal: Refused) -> None:
    status = STATUS[refusal.outcome]
    headers = [
        *_CORS,
        (b"access-control-expose-headers", b"Readgauge-Refused, Retry-After"),
        (b"content-type", b"application/json"),
        (b"readgauge-refused", f"{refusal.outcome}: {refusal.detail}".encode("unicode_escape")),
    ]
    if status in RETRY_AFTER:
        headers.append((b"retry-after", RETRY_AFTER[status]))
    body = json.dumps({"reason": refusal.outcome, "detail": refusal.detail}).encode()
    await _reply(send, status, headers, body)


async def _reply(
    send: Send, status: int, headers: list[tuple[bytes, bytes]], body: bytes = b""
) -> None:
    length = [] if status == 204 else [(b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers + length})
    await send({"type": "http.response.body", "body": body})
