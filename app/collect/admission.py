"""The steps from a request to a row of the inbox. Each that refuses says why."""

import re
from collections.abc import Mapping
from functools import lru_cache

from iptocc import country_code

from app.accounts.sites import host_name
from app.articles.urls import is_preview
from app.base.errors import BadInput
from app.base.proxies import is_trusted_proxy, subscriber_of
from app.base.settings import settings
from app.collect.beacon import MAX_URL_LENGTH, Beacon
from app.collect.directory import Listing
from app.collect.inbox import inbox_row
from app.collect.readers import MAX_USER_AGENT_BYTES, device_of, reader_hash
from app.collect.refusals import Outcome, Refused

Headers = Mapping[bytes, bytes]

_AUTHORITY = re.compile(r"https?://[^/?#]+", re.IGNORECASE)


class RateLimit:
    """Counts each address's beacons in the current minute."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._counts: dict[str, int] = {}
        self._ends = 0.0

    def check(self, address: str, now: float) -> None:
        if not self._per_minute:
            return
        if not 0 < self._ends - now <= 60:
            self._counts, self._ends = {}, now + 60
        key = subscriber_of(address)
        count = self._counts[key] = self._counts.get(key, 0) + 1
        if count > self._per_minute:
            raise Refused(
                Outcome.RATE_LIMITED, f"Over {self._per_minute} beacons a minute from one address."
            )


@lru_cache(maxsize=1024)
def host_of(name: str) -> str:
    try:
        return host_name(name)
    except BadInput as error:
        raise Refused(Outcome.MALFORMED, str(error)) from None


def page_hosts(beacon: Beacon, headers: Headers) -> set[str]:
    """Where the page says it is, and where the browser says it is."""
    authority = _AUTHORITY.match(beacon.url)
    if authority is None:
        raise Refused(Outcome.MALFORMED, "url: must start with http:// or https://")
    hosts = {host_of(authority[0])}
    # A page's referrer policy can make its origin "null".
    origin = headers.get(b"origin", b"null")
    if origin != b"null":
        hosts.add(host_of(origin[:MAX_URL_LENGTH].decode("latin-1")))
    return hosts


def admit(
    listing: Listing,
    beacon: Beacon,
    body: bytes,
    headers: Headers,
    peer: str,
    address: str,
    now: float,
) -> bytes:
    """The inbox row, in which address and user agent have become a hash, a device and a country."""
    agent = headers.get(b"user-agent", b"")[:MAX_USER_AGENT_BYTES]
    device = device_of(agent, beacon.touch)
    if device is None:
        raise Refused(Outcome.BOT, "The user agent is a crawler's or a headless browser's.")
    if _is_preview(beacon.url):
        raise Refused(Outcome.PREVIEW, "The URL is a CMS's preview.")

    if beacon.gpc or headers.get(b"sec-gpc") == b"1":
        reader = None
        if beacon.reader:
            body = beacon.model_dump_json(exclude={"reader"}, exclude_defaults=True).encode()
    else:
        identity = beacon.reader.encode() or b"%b\0%b" % (subscriber_of(address).encode(), agent)
        reader = reader_hash(listing.salt, identity)
    country = _proxys_country(headers, peer) or country_code(address)
    return inbox_row(listing.site.id, beacon, body, now, reader, device, country)


_is_preview = lru_cache(maxsize=4096)(is_preview)


def _proxys_country(headers: Headers, peer: str) -> str | None:
    name = settings().country_header
    if not name or not is_trusted_proxy(peer):
        return None
    code = headers.get(name.lower().encode(), b"").upper()
    # Cloudflare sends XX for an unknown country, and T1 for Tor.
    return code.decode() if len(code) == 2 and code.isalpha() and code != b"XX" else None
