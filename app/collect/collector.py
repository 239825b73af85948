"""Takes a beacon from its request to its commit. By callbacks: a task costs more than the work."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import psycopg

from app.base.database import transaction
from app.base.proxies import client_address
from app.base.settings import settings
from app.collect.admission import RateLimit, admit, host_of, page_hosts
from app.collect.beacon import parse_beacon, without_unstorable
from app.collect.directory import Directory
from app.collect.group_commit import STALL_SECONDS, GroupCommit
from app.collect.intake import Intake
from app.collect.refusals import Outcome, Refused
from app.collect.replies import COMMITTED, Reply, refusal_reply

HOUSEKEEPING_SECONDS = 1

HeaderLines = Sequence[tuple[bytes, bytes]]
Answer = Callable[[Reply], None]

_PROXY_ADVICE = (
    "Beacons come through a proxy that is not in READGAUGE_TRUSTED_PROXIES, so all readers seem "
    "to share its address and country."
)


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

    def take(
        self, lines: HeaderLines, peer: str, body: bytes, answer: Answer, asked_at: float = 0
    ) -> None:
        """Call `answer` once: at a refusal, or when the beacon is committed.

        A beacon that the copy of the sites does not cover comes by again, with `asked_at`.
        """
        now = asked_at or time.time()
        headers = dict(lines)
        forwarded_for = _forwarded_for(lines) if b"x-forwarded-for" in headers else ""
        address = client_address(peer, forwarded_for)
        site_id = 0
        try:
            if not asked_at:
                self._rate_limit.check(address, now)
            body = without_unstorable(body)
            beacon = parse_beacon(body)
            name, hosts = host_of(beacon.site), page_hosts(beacon, headers)
            listing = self._directory.listings.get(name)
            if not listing or now >= listing.salt_expires or not hosts <= listing.site.hosts:
                if not asked_at:
                    again = partial(self._take_again, lines, peer, body, answer, now)
                    return self._directory.after_refresh(again)
                if not listing:
                    raise Refused(Outcome.UNKNOWN_SITE, f"There is no site {name}.", name)
            site_id = listing.site.id
            for host in hosts - listing.site.hosts:
                detail = f"{host} is no host of {listing.site.domain}. Add it as an alias."
                raise Refused(Outcome.UNREGISTERED_HOST, detail, host)
            row = admit(listing, beacon, body, headers, peer, address, now)
            self._commit.submit(row, partial(self._written, site_id, answer))
        except Refused as refusal:
            return self.refuse(refusal, answer, site_id)
        if forwarded_for and address == client_address(peer, ""):
            self._intake.count(site_id, Outcome.UNTRUSTED_PROXY, _PROXY_ADVICE)

    def refuse(self, refusal: Refused, answer: Answer, site_id: int = 0) -> None:
        self._intake.count(site_id, refusal.outcome, refusal.detail, refusal.host)
        answer(refusal_reply(refusal))

    def _take_again(
        self, lines: HeaderLines, peer: str, body: bytes, answer: Answer, now: float, fresh: bool
    ) -> None:
        if fresh:
            self.take(lines, peer, body, answer, now)
        else:
            self.refuse(Refused(Outcome.DATABASE_AWAY, "The database does not answer."), answer)

    def _written(self, site_id: int, answer: Answer, committed: bool) -> None:
        if committed:
            self._intake.beacons[site_id, Outcome.ACCEPTED, ""] += 1
            answer(COMMITTED)
        else:
            refusal = Refused(Outcome.DATABASE_AWAY, "The database did not take the beacon.")
            self.refuse(refusal, answer, site_id)

    async def _keep_house(self) -> None:
        while True:
            with suppress(Refused):
                self._directory.after_refresh(lambda fresh: None)
            await self._save_intake()
            await asyncio.sleep(HOUSEKEEPING_SECONDS)

    async def _save_intake(self) -> None:
        intake, self._intake = self._intake, Intake()

        def save() -> None:
            with transaction(patience=STALL_SECONDS) as conn:
                intake.save(conn)

        try:
            if intake.beacons:
                await asyncio.to_thread(save)
        except psycopg.Error:
            for (site_id, outcome, _), beacons in intake.beacons.items():
                self._intake.beacons[site_id, outcome, ""] += beacons


def _forwarded_for(lines: HeaderLines) -> str:
    # Some proxies add a header line of their own instead of extending the last one.
    values = [value for name, value in lines if name == b"x-forwarded-for"]
    return b",".join(values).decode("latin-1")
