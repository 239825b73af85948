"""Downloads one page of a site, within limits of size and time."""

import asyncio
import ssl
import zlib
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

import ada_url
import httpx
from w3lib.encoding import html_to_unicode

from app.accounts.sites import Site
from app.articles.destinations import Destination, FetchFailed, TryLater, check_destination
from app.articles.urls import absolute

MAX_BYTES = 5_000_000
TOTAL_SECONDS = 20.0
CONNECT_SECONDS = 5.0
MAX_REDIRECTS = 5
MAX_RETRY_AFTER = 3600
HEADERS = {
    "User-Agent": f"Readgauge/{version('readgauge')} (this site's own analytics bot)",
    "Accept": "text/html, application/xhtml+xml",
    "Accept-Encoding": "gzip",
}


class Download(NamedTuple):
    url: str
    """After redirects."""
    html: str


def download(site: Site, url: str, wait_for_turn: Callable[[str], None]) -> Download:
    """`wait_for_turn` is given the host before each request. Raises FetchFailed."""
    try:
        return asyncio.run(asyncio.wait_for(_follow(site, url, wait_for_turn), TOTAL_SECONDS))
    except TimeoutError:
        raise TryLater(f"The page took more than {TOTAL_SECONDS:g} s.") from None
    except httpx.HTTPError as error:
        raise TryLater(f"The request failed: {str(error) or type(error).__name__}") from None
    except (httpx.InvalidURL, zlib.error) as error:
        raise FetchFailed(f"The page cannot be read: {error}") from None


async def _follow(site: Site, url: str, wait_for_turn: Callable[[str], None]) -> Download:
    for _ in range(MAX_REDIRECTS + 1):
        parts = ada_url.URL(url)
        destination = await asyncio.to_thread(check_destination, site, parts)
        wait_for_turn(destination.host)
        # A bare transport takes no proxy from the environment and keeps no cookies.
        async with httpx.AsyncHTTPTransport(verify=_tls_context()) as transport:
            response = await _request(transport, parts, destination)
            if not response.has_redirect_location:
                return Download(url, await _read_html(response))
        if not (following := absolute(response.headers["Location"], url)):
            raise FetchFailed("The page redirects to something that is no web address.")
        url = following
    raise FetchFailed(f"The page redirects more than {MAX_REDIRECTS} times.")


async def _request(
    transport: httpx.AsyncHTTPTransport, url: ada_url.URL, destination: Destination
) -> httpx.Response:
    async def send(address: str) -> httpx.Response:
        target = httpx.URL(
            scheme=url.protocol.rstrip(":"),
            host=address,
            port=destination.port,
            raw_path=(url.pathname + url.search).encode(),
        )
        extensions = {
            "sni_hostname": destination.host.strip("[]"),
            "timeout": {"connect": CONNECT_SECONDS},
        }
        headers = {"Host": url.host, **HEADERS}
        return await transport.handle_async_request(
            httpx.Request("GET", target, headers=headers, extensions=extensions)
        )

    *others, last = destination.addresses
    for address in others:
        try:
            return await send(address)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            continue
    return await send(last)


async def _read_html(response: httpx.Response) -> str:
    _check_status(response)
    content_type = response.headers.get("Content-Type", "text/html")
    if "html" not in content_type.lower():
        raise FetchFailed(f"The page is {content_type[:100]}, not HTML.")
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        _check_size(body)
    content = bytes(body)
    # httpx would decompress without a limit.
    match response.headers.get("Content-Encoding", "identity").lower():
        case "gzip" | "x-gzip" | "deflate":
            content = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(content, MAX_BYTES + 1)
            _check_size(content)
        case "identity" | "none" | "":
            pass
        case other:
            raise FetchFailed(f"The page came as {other[:100]}, which was not asked for.")
    return html_to_unicode(content_type, content)[1]


def _check_status(response: httpx.Response) -> None:
    message = f"The site answered {response.status_code}."
    if response.is_server_error or response.status_code in (408, 425, 429):
        asked = response.headers.get("Retry-After", "")[:9]
        raise TryLater(message, min(int(asked), MAX_RETRY_AFTER) if asked.isdecimal() else 0)
    if response.status_code not in (200, 203):
        raise FetchFailed(message)


def _check_size(content: bytes | bytearray) -> None:
    if len(content) > MAX_BYTES:
        raise FetchFailed(f"The page is larger than {MAX_BYTES / 1e6:g} MB.")


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()
