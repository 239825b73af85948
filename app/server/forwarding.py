"""Gives a request the scheme, host and path under which its sender reached us."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from app.base.proxies import client_address, is_trusted_proxy
from app.base.settings import settings

_FORWARDED = {
    "x-forwarded-proto": re.compile(r"https?"),
    "x-forwarded-host": re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?", re.ASCII),
    "x-forwarded-prefix": re.compile(r"(/[\w.~-]+)+/?", re.ASCII),
}


def public_path() -> str:
    """The path of `READGAUGE_PUBLIC_URL`, without a final slash."""
    return urlsplit(settings().public_url or "").path.rstrip("/")


class PublicAddress:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scheme, host, prefix = _public_address(scope)
            if scheme:
                scope["scheme"] = scheme
            if host:
                MutableHeaders(scope=scope)["host"] = host
            if prefix := prefix.rstrip("/"):
                scope["root_path"] = prefix
                # A proxy may pass its prefix on or strip it; ASGI wants it in the path.
                if not f"{scope['path']}/".startswith(f"{prefix}/"):
                    scope["path"] = prefix + scope["path"]
                    scope["raw_path"] = prefix.encode() + scope["raw_path"]
        await self._app(scope, receive, send)


def _public_address(scope: Scope) -> tuple[str, ...]:
    """Scheme, host and prefix; each is empty where the request's own holds."""
    if url := settings().public_url:
        return urlsplit(url)[:3]
    peer = client_address(scope["client"][0], "") if scope.get("client") else ""
    headers = Headers(scope=scope) if is_trusted_proxy(peer) else Headers()
    # In a chain of proxies, the first value is the one that the browser used.
    values = {name: headers.get(name, "").partition(",")[0].strip() for name in _FORWARDED}
    return tuple(
        value if _FORWARDED[name].fullmatch(value) else "" for name, value in values.items()
    )
