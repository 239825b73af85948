"""The collector's copy of the sites, each with its salt of the day."""

import asyncio
import secrets
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

import psycopg

from app.accounts.sites import Site, list_sites
from app.base.database import Connection, transaction
from app.collect.refusals import Outcome, Refused

# However many beacons name an unknown site, the database is asked no more often than this.
PAUSE_SECONDS = 0.1
PATIENCE_SECONDS = 3


@dataclass(frozen=True, slots=True)
class Listing:
    site: Site
    salt: bytes
    salt_expires: float


class Directory:
    def __init__(self) -> None:
        self.listings: dict[str, Listing] = {}
        """By each of a site's hosts, so that `data-site` may be any of them."""
        self._next_load: asyncio.Task[bool] | None = None
        self._turn = asyncio.Lock()

    async def refresh(self) -> None:
        """Wait for a load that starts after this call, so that a site added just now is known."""
        if self._next_load is None:
            self._next_load = asyncio.create_task(self._load())
        done, _ = await asyncio.wait([self._next_load], timeout=PATIENCE_SECONDS)
        if not done or not done.pop().result():
            raise Refused(Outcome.DATABASE_AWAY, "The database does not answer.")

    async def _load(self) -> bool:
        await self._turn.acquire()
        self._next_load = None
        try:
            self.listings = await asyncio.to_thread(_read_listings)
        except psycopg.Error:
            return False
        finally:
            asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._turn.release)
        return True


def _read_listings() -> dict[str, Listing]:
    with transaction() as conn:
        sites = list_sites(conn)
        listings = _with_salts(conn, sites, datetime.fromtimestamp(time.time()).astimezone())
    by_host = {host: listing for listing in listings for host in listing.site.hosts}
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
