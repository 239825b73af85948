"""Walks every route, the dashboard's too: as a stranger, a viewer, and another site's admin."""

import re
from itertools import product

import pytest
from fastapi.testclient import TestClient

from app.base.database import transaction
from app.transfer.kinds import import_kinds
from tests.conftest import installation
from tests.faults.newsrooms import newsroom, routes_of

SECRET = "zebrafinch"
PUBLIC = re.compile(r"/|/rg(-\w+)?\.js|/healthz|/login(/.*)?|/ui/logout")
# They take a POST, and change no site.
FOR_VIEWERS = re.compile(r"/predict/\w+|/ui/(draft|password|logout)")
# Their replies follow the clock, or count the requests of this test.
RESTLESS = re.compile(r"/ui.*|/login.*|.*/(live|today|first-day)|/site/tokens|/metrics")
EXPORT_CURSOR = re.compile(r"\bc\d{16}\b")


@pytest.fixture(scope="module")
def rooms(api, postgres, template, tmp_path_factory):
    """Ours, theirs, and what ours showed while it was alone."""
    with installation(postgres, template, tmp_path_factory.mktemp("data")):
        ours = newsroom(api, "ours", "harmless")
        for role in ("viewer", "admin"):
            ours.by_session(role)
        stop_the_clock()
        alone = steady_replies(ours)
        theirs = newsroom(api, "theirs", SECRET)
        stop_the_clock()
        yield ours, theirs, alone


def stop_the_clock():
    with transaction() as conn:
        conn.execute("UPDATE open_views SET seen_at = now() + interval '1 hour'")


def requests_for(room, method, path):
    """Requests that would work for the room's own admin."""
    values = {
        "id": ["common", room.article],
        "user_id": [room.user_id],
        "token_id": [room.token_id],
        "kind": list(import_kinds()) if "import" in path else ["patterns"],
    }
    names = re.findall(r"\{(\w+)\}", path)
    query = {
        "/site/reader": {"id": "reader-1"},
        "/ui/article": {"id": room.article},
        "/site": {"confirm": room.site.domain},
        "/articles/{id}/labels": {"rater": SECRET},
    }.get(path, {})
    url = f"https://{room.site.domain}/{SECRET}/{room.article}"
    body = {
        "/site": {"json": {"bounce_seconds": 3}},
        "/site/users": {"json": {"email": "new@example.org"}},
        "/site/retention": {"json": {"trace_months": 1}},
        "/articles/{id}": {"json": {"title": "Changed"}},
        "/articles/{id}/merge": {"json": {"duplicate": room.article}},
        "/articles/{id}/labels": {"json": {"quality": 0, "rater": "someone"}},
        "/imports/{kind}": {"content": f"id,article,title,views,quality\na,{url},b,5,1\n"},
        "/ui/draft": {"data": {"title": "The budget", "text": "The council passed the budget."}},
    }.get(
        path, {"json": {"title": "The budget", "text": "The budget"} if "predict" in path else {}}
    )
    for chosen in product(*(values.get(name, ["x"]) for name in names)):
        yield {
            "method": method,
            "url": path.format(**dict(zip(names, chosen, strict=True))),
            "params": query,
            **(body if method in ("POST", "PUT", "PATCH") else {}),
        }


def walk(room, wanted=lambda method, path: True):
    for method, path in routes_of(room.api):
        if wanted(method, path):
            yield from requests_for(room, method, path)


def steady_replies(room):
    admin = room.by_token()
    requests = walk(room, lambda method, path: method == "GET" and not RESTLESS.fullmatch(path))
    return {each["url"]: EXPORT_CURSOR.sub("", admin.request(**each).text) for each in requests}


def all_rows():
    with transaction() as conn:
        tables = [row[0] for row in conn.execute("SELECT relname FROM pg_stat_user_tables")]
        query = "SELECT to_jsonb(t) - 'last_used_at' FROM {} t ORDER BY 1"
        return {table: conn.execute(query.format(table)).fetchall() for table in tables}


def test_a_stranger_gets_only_the_public_routes(rooms):
    _, theirs, _ = rooms
    stranger, before = TestClient(theirs.api, follow_redirects=False), all_rows()
    for request in walk(theirs, lambda _, path: not PUBLIC.fullmatch(path)):
        reply = stranger.request(**request)
        is_sent_to_login = reply.headers.get("location", "").startswith("/login")
        assert reply.status_code == 401 or is_sent_to_login, request
    assert all_rows() == before
    for request in walk(theirs, lambda _, path: PUBLIC.fullmatch(path)):
        assert SECRET not in stranger.request(**request).text, request


@pytest.mark.parametrize("credential", ["by_token", "by_session"])
def test_a_viewer_changes_nothing(rooms, credential):
    ours, *_ = rooms
    viewer, before = getattr(ours, credential)("viewer"), all_rows()
    for request in walk(
        ours, lambda method, path: path != "/ui/logout" and not PUBLIC.fullmatch(path)
    ):
        status = viewer.request(**request).status_code
        if request["method"] != "GET" and not FOR_VIEWERS.fullmatch(request["url"]):
            assert status == 403, request
    after = all_rows()
    assert {table for table in before if before[table] != after[table]} <= {"login_attempts"}


def test_a_site_reports_the_same_beside_another(rooms):
    ours, _, alone = rooms
    assert steady_replies(ours) == alone


def test_an_admin_neither_sees_nor_changes_another_site(rooms):
    ours, theirs, _ = rooms
    their_admin = theirs.by_session()
    before = steady_replies(theirs)
    assert sum(SECRET in reply for reply in before.values()) > 20

    def is_walked(method, path):
        return not PUBLIC.fullmatch(path)

    # Reads first, while our own site is whole.
    requests = sorted(walk(theirs, is_walked), key=lambda request: request["method"] != "GET")
    by_token, by_session = ours.by_token(), ours.by_session()
    for request in requests:
        for client in (by_token, by_session):
            named = request | {"params": request["params"] | {"site": theirs.site.domain}}
            reply = client.request(**named)
            takes_no_site = request["url"] in ("/metrics", "/ui/password")
            assert reply.status_code == 403 or takes_no_site, named
        if SECRET in str(request):
            by_session.request(**request)  # The reply may quote the request.
        else:
            assert SECRET not in by_session.request(**request).text, request
    for path in ("/reports/articles", "/reports/breakdown", "/exports/views", "/ui/articles"):
        for filters in ({"article": theirs.article}, {"article": "common"}):
            assert SECRET not in by_session.get(path, params=filters).text

    assert steady_replies(theirs) == before
    tokens = their_admin.get("/site/tokens").json()["tokens"]
    assert theirs.token_id in [token["id"] for token in tokens]
