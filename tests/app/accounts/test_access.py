"""Who may do what by REST: tokens, roles, origins and invitations."""

import re

import pytest
from fastapi.testclient import TestClient

from app.accounts.passwords import user_of_link
from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.users import add_user, set_role
from app.base.errors import NotFound

PUBLIC = re.compile(r"/(rg[\w.{}-]*\.js|collect|healthz)")


def invite(client, email, role="viewer", **query):
    return client.post("/site/users", json={"email": email, "role": role}, params=query)


def holder(conn, reply):
    return user_of_link(conn, reply.json()["link"].rpartition("/")[2]).email


def test_every_route_but_the_public_ones_needs_a_credential(api, site):
    stranger = TestClient(api)
    answers = {
        (method, path): stranger.request(method, re.sub(r"{.*?}", "1", path)).status_code
        for path, methods in api.openapi()["paths"].items()
        for method in methods
        if not PUBLIC.fullmatch(path)
    }
    assert len(answers) > 30
    assert {route for route, status in answers.items() if status != 401} == set()


@pytest.mark.parametrize(
    ("role", "statuses"),
    [("viewer", [200, 403, 403]), ("editor", [200, 200, 403]), ("admin", [200, 200, 200])],
)
def test_roles_hold_for_tokens_and_sessions(site, client_as, member, browser_of, role, statuses):
    for caller in (client_as(site, role), browser_of(member("ann@news.example", role))):
        replies = [
            caller.get("/articles"),
            caller.put("/articles/a1", json={"title": "Storm"}),
            caller.patch("/site", json={}),
        ]
        assert [reply.status_code for reply in replies] == statuses


def test_a_credential_opens_only_its_own_sites(conn, client, member, browser_of):
    other = add_site(conn, "other.example")
    ann = member("ann@news.example", "admin")
    for caller in (client, browser_of(ann)):
        assert caller.get("/site?site=www.news.example").json()["domain"] == "news.example"
        assert caller.get("/site?site=other.example").status_code == 403
    set_role(conn, other, ann, Role.VIEWER)
    assert browser_of(ann).get("/site?site=other.example").json()["domain"] == "other.example"
    assert browser_of(ann).get("/site/tokens?site=other.example").status_code == 403
    owner = browser_of(member("owner@news.example", "owner"))
    assert owner.get("/site/tokens?site=other.example").json() == {"tokens": []}


def test_a_token_works_until_its_own_site_revokes_it(conn, client, client_as):
    secret = client.post("/site/tokens", json={"name": "CMS", "role": "editor"}).json()["token"]
    headers = {"Authorization": f"Bearer {secret}"}
    listed = client.get("/site/tokens")
    token = listed.json()["tokens"][-1]
    assert (token["name"], token["role"], secret in listed.text) == ("CMS", "editor", False)
    neighbour = client_as(add_site(conn, "other.example"), "admin")
    assert neighbour.delete(f"/site/tokens/{token['id']}").status_code == 404
    assert client.get("/site", headers=headers).status_code == 200
    assert client.delete(f"/site/tokens/{token['id']}").status_code == 204
    refused = client.get("/site", headers=headers)
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")


def test_a_session_changes_nothing_for_a_page_of_another_origin(member, browser_of, client):
    browser = browser_of(member("ann@news.example", "admin"))
    for headers, status in [
        ({"sec-fetch-site": "same-origin"}, 200),
        ({"origin": "http://testserver"}, 200),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"sec-fetch-site": "same-site", "origin": "http://testserver"}, 403),
        ({"origin": "http://testserver:81"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://-"}, 403),
    ]:
        assert browser.patch("/site", json={}, headers=headers).status_code == status, headers
        assert browser.get("/site", headers=headers).status_code == 200
        assert client.patch("/site", json={}, headers=headers).status_code == 200


def test_an_invitation_can_be_repeated_until_it_is_used(conn, client, member):
    assert holder(conn, invite(client, "Bo@News.Example")) == "bo@news.example"
    assert holder(conn, invite(client, "bo@news.example", "editor")) == "bo@news.example"
    member("bo@news.example", "editor")
    assert invite(client, "bo@news.example", "admin").json() == {"link": None}
    [bo] = client.get("/site/users").json()["users"]
    assert (bo["role"], bo["has_password"]) == ("admin", True)
    assert "no email address" in invite(client, "bo").json()["detail"]


def test_an_admin_gets_no_hold_on_an_account_that_opens_more(conn, client, member, browser_of):
    other = add_site(conn, "other.example")
    set_role(conn, other, add_user(conn, "cy@other.example"), Role.ADMIN)
    assert invite(client, "cy@other.example").status_code == 403
    add_user(conn, "future-owner@news.example", is_owner=True)
    assert invite(client, "future-owner@news.example").json() == {"link": None}

    early = invite(client, "bo@news.example")
    owner = browser_of(member("owner@news.example", "owner"))
    assert holder(conn, invite(owner, "bo@news.example", site=other.domain)) == "bo@news.example"
    with pytest.raises(NotFound):
        holder(conn, early)
    assert invite(client, "bo@news.example").json() == {"link": None}


def test_a_removed_user_is_out_at_once(conn, client, client_as, member, browser_of):
    ann = member("ann@news.example")
    browser = browser_of(ann)
    neighbour = client_as(add_site(conn, "other.example"), "admin")
    assert neighbour.delete(f"/site/users/{ann.id}").status_code == 404
    assert browser.get("/site").status_code == 200
    assert client.delete(f"/site/users/{ann.id}").status_code == 204
    assert browser.get("/site").status_code == 401
