"""The collector's copy of the sites, each with its salt of the day."""

import asyncio
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import psycopg

from app.accounts.sites import Site, list_sites, mirrors
from app.base.database import Connection, transaction
from app.collect.group_commit import STALL_SECONDS
from app.collect.refusals import Outcome, Refused

# However many beacons name an unknown site, the database is asked no more often than this.
PAUSE_SECONDS = 0.1
PATIENCE_SECONDS = 3
MAX_WAITING = 2000


@dataclass(frozen=True, slots=True)
class Listing:
    site: Site
    salt: bytes
    salt_expires: float


class Directory:
    def __init__(self) -> None:
        self.listings: dict[str, Listing] = {}
        """By each of a site's hosts, so that `data-site` may be any of them."""
        self._waiters: list[Callable[[bool], None]] = []
        self._loader: asyncio.Task[None] | None = None
        self._reading: asyncio.Task[dict[str, Listing] | None] | None = None

    def after_refresh(self, waiter: Callable[[bool], None]) -> None:
        """Load anew, so that a site added just now is known, and tell `waiter` if that worked."""
        if len(self._waiters) >= MAX_WAITING:
            raise Refused(Outcome.OVERLOADED, "Too many beacons are waiting for the database.")
        self._waiters.append(waiter)
        if self._loader is None:
            self._loader = asyncio.create_task(self._load_while_asked())

    async def _load_while_asked(self) -> None:
        try:
            while self._waiters:
                waiters, self._waiters = self._waiters, []
                fresh = await self._load()
                for waiter in waiters:
                    asyncio.get_running_loop().call_soon(waiter, fresh)
                await asyncio.sleep(PAUSE_SECONDS)
        finally:
            self._loader = None

    async def _load(self) -> bool:
        # A thread cannot be cancelled, so one that is stuck gets no company.
        if self._reading and not self._reading.done():
            return False
        self._reading = asyncio.create_task(asyncio.to_thread(_read_listings))
        await asyncio.wait([self._reading], timeout=PATIENCE_SECONDS)
        if not self._reading.done() or (listings := self._reading.result()) is None:
            return False
        self.listings = listings
        return True


def _read_listings() -> dict[str, Listing] | None:
    try:
        with transaction(patience=STALL_SECONDS) as conn:
            sites = list_sites(conn)
            listings = _with_salts(conn, sites, datetime.fromtimestamp(time.time()).astimezone())
    except psycopg.Error:
        return None
    by_host = {host: listing for listing in listings for host in listing.site.hosts}
    # No alias of one site takes the name of another.
    by_host |= {host: listing for listing in listings for host in mirrors(listing.site.domain)}
    return by_host | {listing.site.domain: listing for listing in listings}


def _with_salts(conn: Connection, sites: list[Site], now: datetime) -> list[Listing]:
    """Also destroys the salts of past days, after which their hashes lead back to nobody."""
    query = "SELECT site_id, day, salt FROM salts"
    salts = {(row.site_id, row.day): row.salt for row in conn.execute(query)}
    listings = []
    for site in sites:
        today = site.day_of(now)
        if (site.id, today) not in salts:
            conn.execute("DELETE FROM salts WHERE site_id = %s AND day < %s", [site.id, today])
            for row in conn.execute(
                """INSERT INTO salts VALUES (%s, %s, %s)
                   ON CONFLICT (site_id, day) DO UPDATE SET salt = salts.salt RETURNING salt""",
                [site.id, today, secrets.token_bytes(32)],
            ):
                salts[site.id, today] = row.salt
        midnight = datetime.combine(today + timedelta(days=1), datetime.min.time(), site.zone)
        listings.append(Listing(site, salts[site.id, today], midnight.timestamp()))
    return listings
