"""Who is asking, and for which site. A route gets its site from here and nowhere else."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Query, Request
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer

from app.accounts.roles import Role
from app.accounts.sessions import SESSION_COOKIE, session_user
from app.accounts.sites import Site, host_name
from app.accounts.tokens import token_grant
from app.accounts.users import User, user_grants
from app.base.addresses import public_url
from app.base.database import POOL_SIZE, Connection, transaction
from app.base.errors import Forbidden, NotSignedIn


def _request_transaction() -> Iterator[Connection]:
    with transaction() as conn:
        yield conn


# The function scope commits before the reply leaves, so a failed commit is no success.
# Further requests queue without a thread, and some connections stay free for other uses.
Db = Annotated[
    Connection, Depends(_request_transaction, scope="function", max_concurrency=POOL_SIZE - 4)
]


@dataclass(frozen=True)
class Caller:
    user: User | None
    """None for a token."""
    grants: list[tuple[Site, Role]]

    def grant(self, domain: str | None) -> tuple[Site, Role]:
        """The named site or else the first, and the caller's role on it."""
        stem = domain and host_name(domain).removeprefix("www.")
        for site, role in self.grants:
            if not stem or stem == site.domain.removeprefix("www."):
                return site, role
        raise Forbidden(f"You have no access to {domain or 'any site'}.")


def require_same_origin(request: Request) -> None:
    """Refuse a change that a page of another origin asked the browser to send."""
    if request.method in ("GET", "HEAD"):
        return
    fetch_site = request.headers.get("sec-fetch-site")
    origin = request.headers.get("origin")
    if fetch_site:
        allowed = fetch_site in ("same-origin", "none")
    else:
        # Over plain HTTP browsers send only Origin. With neither, the client is no browser.
        own_hosts = {request.headers.get("host"), urlsplit(public_url(str(request.url))).netloc}
        allowed = origin is None or origin.partition("://")[2] in own_hosts
    if not allowed:
        raise Forbidden("This request came from a page of another origin.")


_bearer = HTTPBearer(auto_error=False, description="From `readgauge token create`.")
_cookie = APIKeyCookie(name=SESSION_COOKIE, auto_error=False, description="From the login page.")
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
Session = Annotated[str | None, Depends(_cookie)]


def identify(request: Request, conn: Db, bearer: Bearer, session: Session) -> Caller:
    if bearer:
        return Caller(None, [token_grant(conn, bearer.credentials)])
    if session and (user := session_user(conn, session)):
        require_same_origin(request)
        return Caller(user, user_grants(conn, user))
    raise NotSignedIn("Send a token as `Authorization: Bearer …`, or log in.")


Who = Annotated[Caller, Depends(identify)]
SiteParameter = Annotated[
    str | None, Query(alias="site", description="For a session with several sites: which one.")
]


def _site_for(needed: Role) -> Callable[..., object]:
    async def site_of_request(caller: Who, domain: SiteParameter = None) -> Site:
        site, role = caller.grant(domain)
        if not role.includes(needed):
            raise Forbidden(f"This needs the role {needed}; yours on {site.domain} is {role}.")
        return site

    return site_of_request


Viewer = Annotated[Site, Depends(_site_for(Role.VIEWER))]
Editor = Annotated[Site, Depends(_site_for(Role.EDITOR))]
Admin = Annotated[Site, Depends(_site_for(Role.ADMIN))]
