"""Times each route over HTTP. A GET needs no entry here, unless it needs parameters."""

import json
import secrets
import time
from collections.abc import Callable
from datetime import timedelta
from statistics import median
from typing import Any

import httpx
from fastapi.routing import iter_route_contexts

from app.accounts.passwords import password_link, set_password
from app.accounts.roles import Role
from app.accounts.sessions import SESSION_COOKIE, start_session
from app.accounts.sites import Site, add_site
from app.accounts.tokens import create_token, list_tokens
from app.accounts.users import User, add_user, set_role
from app.articles.catalogue import get_article
from app.articles.records import ArticleRecord
from app.articles.store import store_articles
from app.base.database import Connection, transaction
from app.quality.labels import Label, put_label
from app.server.api import create_api
from benchmarks.everything.site import DRAFT, WATCHED
from benchmarks.everything.tables import print_heading, print_row
from benchmarks.load.installation import serving
from benchmarks.load.meters import Cpu, take_peak_mb
from tests.beacons import BROWSER, beacon

Request = dict[str, Any]
"""Arguments for httpx, and under "path" the values of the path's parameters."""

ROUNDS = 5
ENOUGH_SECONDS = 1
PASSWORD = "a simulated password"


def owner_session(conn: Connection) -> str:
    return start_session(conn, add_user(conn, "owner@news.example", is_owner=True))


def link_secret(conn: Connection, user: User) -> str:
    return password_link(conn, user).rpartition("/")[2]


def new_member(conn: Connection, site: Site) -> User:
    user = add_user(conn, f"{secrets.token_hex(4)}@{site.domain}")
    set_role(conn, site, user, Role.VIEWER)
    return user


def _yesterday(site: Site) -> str:
    return str(site.today() - timedelta(1))


def _new_domain() -> str:
    return f"site-{secrets.token_hex(4)}.example"


def _token_to_revoke(conn: Connection, site: Site) -> Request:
    create_token(conn, site, Role.VIEWER)
    return {"path": {"token_id": max(token.id for token in list_tokens(conn, site))}}


def _duplicate(conn: Connection, site: Site) -> Request:
    store_articles(conn, site, [record := ArticleRecord(id=secrets.token_hex(4))])
    return {"path": {"id": "story-2"}, "json": {"duplicate": record.id}}


def _label_to_delete(conn: Connection, site: Site) -> Request:
    put_label(conn, site, get_article(conn, site, WATCHED), Label(rater="gone", quality="high"))
    return {"params": {"rater": "gone"}}


def _empty_site(conn: Connection, site: Site) -> Request:
    domain = add_site(conn, _new_domain()).domain
    return {"params": {"site": domain, "confirm": domain}}


def _password_form(conn: Connection, site: Site) -> Request:
    set_password(conn, user := new_member(conn, site), PASSWORD)
    return {
        "data": {"email": user.email, "current": PASSWORD, "password": PASSWORD},
        "headers": {"Cookie": f"{SESSION_COOKIE}={start_session(conn, user)}"},
    }


def _invitation(conn: Connection, site: Site) -> Request:
    secret = link_secret(conn, new_member(conn, site))
    return {"path": {"secret": secret}, "data": {"password": PASSWORD}}


REQUESTS: dict[str, Request | Callable[[Connection, Site], Request]] = {
    "POST /collect": lambda _, site: {"json": beacon(site=site.domain)},
    "GET /reports/breakdown": {"params": {"by": "source"}},
    "GET /exports/views": lambda _, site: {"params": {"from": _yesterday(site)}},
    "GET /exports/feedback": lambda _, site: {"params": {"since": _yesterday(site)}},
    "GET /site/reader": {"params": {"id": "subscriber-2"}},
    "DELETE /site/reader": lambda *_: {"params": {"id": f"subscriber-{secrets.randbelow(7) + 3}"}},
    "PUT /articles/{id}": lambda *_: {"path": {"id": secrets.token_hex(4)}, "json": DRAFT},
    "POST /articles/{id}/merge": _duplicate,
    "PUT /articles/{id}/labels": {"json": {"quality": "high"}},
    "DELETE /articles/{id}/labels": _label_to_delete,
    "POST /predict/engagement": {"json": DRAFT},
    "POST /predict/links": {"json": DRAFT},
    "POST /imports/{kind}": {
        "path": {"kind": "articles"},
        "content": "\n".join(json.dumps(DRAFT | {"id": f"upload-{n}"}) for n in range(20)),
    },
    "POST /models/{kind}/train": lambda conn, site: {
        "path": {"kind": "patterns"},
        "params": {"site": add_site(conn, _new_domain()).domain},
    },
    "PATCH /site": {"json": {"aliases": ["m.news.example"]}},
    "PUT /site/retention": {"json": {"trace_months": 13, "view_months": 13}},
    "POST /site/recompute": {},
    "POST /site/set-aside/retry": {},
    "POST /site/tokens": {"json": {}},
    "DELETE /site/tokens/{token_id}": _token_to_revoke,
    "POST /site/users": {"json": {"email": "invited@news.example"}},
    "DELETE /site/users/{user_id}": lambda *given: {"path": {"user_id": new_member(*given).id}},
    "DELETE /site": _empty_site,
    "POST /login": _password_form,
    "POST /login/{secret}": _invitation,
    "POST /ui/password": _password_form,
    "POST /ui/logout": _password_form,
    "POST /ui/new-site": lambda *_: {"data": {"domain": _new_domain()}},
    "POST /ui/draft": {"data": {"text": DRAFT["html"]}},
    "GET /login/assets/{name}": {"path": {"name": "base.css"}},
}
LEFT_OUT = {"POST /articles/{id}/fetch": "the simulated site has no pages to fetch"}


def all_routes() -> list[str]:
    """A HEAD does the work of its GET."""
    found = (
        f"{method} {route.path_format}"
        for route in iter_route_contexts(create_api().routes)
        for method in sorted(route.methods - {"HEAD"})
    )
    return ["POST /collect", *found]


def is_page(route: str) -> bool:
    return route.startswith(("GET /ui", "GET /login")) and route not in REQUESTS


def time_routes(site: Site) -> None:
    """Without a worker, so that the jobs that routes queue do not slow the next ones."""
    with transaction() as conn:
        headers = {"Cookie": f"{SESSION_COOKIE}={owner_session(conn)}", "User-Agent": BROWSER}
    print_heading("Routes, in ms", "first", "median", "CPU", "PG CPU", "peak MB")
    with (
        serving("--no-worker") as (server, port),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=600) as client,
    ):
        for route in sorted(all_routes(), key=lambda route: route.split()[::-1]):
            if not is_page(route) and route not in LEFT_OUT:
                _time_route(client, server.pid, site, route)


def _time_route(client: httpx.Client, pid: int, site: Site, route: str) -> None:
    cpu = Cpu(pid)
    times = [first := _seconds(client, site, route)]
    if first < 3 * ENOUGH_SECONDS:
        cpu, times = Cpu(pid), []
        while len(times) < ROUNDS and sum(times) < ENOUGH_SECONDS:
            times.append(_seconds(client, site, route))
    used = cpu.used()
    seconds = (first, median(times), used["web"] / len(times), used["PostgreSQL"] / len(times))
    print_row(route, *(1000 * each for each in seconds), take_peak_mb(pid))


def _seconds(client: httpx.Client, site: Site, route: str) -> float:
    method, path = route.split()
    request = REQUESTS.get(route, {})
    with transaction() as conn:
        request = request(conn, site) if callable(request) else dict(request)
    url = path.format(**{"id": WATCHED} | request.pop("path", {}))
    request["params"] = {"site": site.domain} | request.get("params", {})
    start = time.perf_counter()
    with client.stream(method, url, **request) as reply:
        if reply.is_error:
            raise SystemExit(f"{route}: {reply.status_code} {reply.read()[:500]!r}")
        for _ in reply.iter_raw():
            pass
    return time.perf_counter() - start
