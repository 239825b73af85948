"""What holds for every request and reply but a beacon's: a limit on size, and security headers."""

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.base.addresses import own_path

MAX_BODY_BYTES = 10_000_000
MAX_UPLOAD_BYTES = 1_000_000_000
UPLOAD_PATH = "/imports/"

# Defaults: a route that sets one of these itself keeps its own.
SECURITY_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._ordinary = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)
        self._upload = RequestBodyLimitMiddleware(app, MAX_UPLOAD_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limited = self._upload if own_path(scope).startswith(UPLOAD_PATH) else self._ordinary
        await limited(scope, receive, send)


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_with_headers)
