"""Where the fetcher may connect. Anyone can send a beacon, so an article's URL is untrusted."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

import ada_url

from app.accounts.sites import Site, host_name
from app.base.errors import BadInput
from app.base.settings import settings

WEB_PORTS = {"http:": 80, "https:": 443}
_GLOBAL_IPV6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # Older Pythons call most of it global.


class FetchFailed(Exception):
    """The message is shown to editors."""


class TryLater(FetchFailed):
    def __init__(self, message: str, seconds: int = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


class Destination(NamedTuple):
    host: str
    port: int
    addresses: list[str]
    """Checked. Connecting by name would look it up again, and might get another answer."""


def check_destination(site: Site, url: ada_url.URL) -> Destination:
    host = url.hostname.rstrip(".")
    if url.protocol not in WEB_PORTS or host not in site.hosts:
        raise FetchFailed(f"{url.protocol}//{host} is not among the site's hosts.")
    port = int(url.port or WEB_PORTS[url.protocol])
    if host in _private_hosts():
        return Destination(host, port, look_up(host, port))
    if site.domain == "localhost":
        # Any admin can add an alias, which must not open the rest of the network.
        addresses = look_up(host, port)
        if all(ip_address(address).is_loopback for address in addresses):
            return Destination(host, port, addresses)

    advice = f"To allow it, add {host} to READGAUGE_FETCH_PRIVATE."
    if port not in WEB_PORTS.values():
        raise FetchFailed(f"Port {port} is not a web port. {advice}")
    if host.endswith((".example", ".invalid")):
        raise FetchFailed(f"{host} is a reserved name. {advice}")
    addresses = look_up(host, port)
    if not all(is_public(ip_address(address)) for address in addresses):
        raise FetchFailed(f"{host} has a private address. {advice}")
    return Destination(host, port, addresses)


def look_up(host: str, port: int) -> list[str]:
    try:
        answers = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise TryLater(f"{host} could not be looked up: {error}") from None
    return list(dict.fromkeys(str(answer[4][0]) for answer in answers))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not (address.is_multicast or address in _PROTOCOL_ASSIGNMENTS)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    is_tunnel = address.sixtofour or address.teredo
    return address in _GLOBAL_IPV6 and address.is_global and not is_tunnel


def _private_hosts() -> set[str]:
    hosts = set()
    for typed in settings().fetch_private:
        with suppress(BadInput):
            hosts.add(host_name(typed))
    return hosts
