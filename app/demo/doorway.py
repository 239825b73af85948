"""Lets anyone on this computer into the demo, and puts its news site beside the dashboard."""

from starlette.datastructures import URL, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from app.accounts.sessions import SESSION_COOKIE
from app.dashboard.rendering import BANNER

LOCAL_HOSTS = ("localhost", "127.0.0.1")
NOTICE = {
    "text": "This is a demo, and its readers are simulated.",
    "link": "Open its news site, read something, and watch yourself appear.",
    "url": "/news/",
}


class Doorway:
    def __init__(self, application: ASGIApp, news: ASGIApp, session: str) -> None:
        self._application, self._news, self._session = application, news, session

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._handler(scope)(scope, receive, send)

    def _handler(self, scope: Scope) -> ASGIApp:
        if scope["type"] != "http":
            return self._application
        # With no login, a page elsewhere must not get in by pointing its own name at us.
        if URL(scope=scope).hostname not in LOCAL_HOSTS:
            return PlainTextResponse("The demo answers only as localhost.", 403)
        path = scope["path"]
        if path == "/news" or path.startswith("/news/"):
            return self._news
        if path in ("/login", "/ui/logout"):
            return RedirectResponse("/ui", 303)
        MutableHeaders(scope=scope)["cookie"] = f"{SESSION_COOKIE}={self._session}"
        scope[BANNER] = NOTICE
        return self._application
