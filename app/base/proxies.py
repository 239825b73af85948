"""Finds a client's address behind the configured proxies."""

from functools import lru_cache
from ipaddress import ip_address

from app.base.settings import settings


@lru_cache(maxsize=4096)
def is_trusted_proxy(address: str) -> bool:
    if not settings().trusted_proxies:
        return False
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    return any(parsed in network for network in settings().trusted_proxies)


def client_address(peer: str, forwarded_for: str) -> str:
    """The nearest hop that is not ours: anything further left, a client can make up."""
    address = _bare(peer)
    hops = forwarded_for.split(",") if forwarded_for else []
    while hops and is_trusted_proxy(address):
        address = _bare(hops.pop().strip())
    return address


def subscriber_of(address: str) -> str:
    """What a rate limit counts: an IPv4 address, or the /64 that one IPv6 customer is given."""
    return _ipv6_network(address) if ":" in address else address


@lru_cache(maxsize=4096)
def _ipv6_network(address: str) -> str:
    try:
        return ip_address(address).packed[:8].hex()
    except ValueError:
        return address


def _bare(hop: str) -> str:
    """Some proxies add the port, and a dual-stack socket dresses IPv4 as IPv6."""
    if ":" not in hop:
        return hop
    if hop.startswith("["):
        hop = hop[1:].partition("]")[0]
    elif hop.count(":") == 1:
        return hop.partition(":")[0]
    return hop.removeprefix("::ffff:") if "." in hop else hop
