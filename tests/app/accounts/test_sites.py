import pytest

from app.accounts.sites import add_site, get_site
from app.base.errors import BadInput, Conflict


@pytest.mark.parametrize(
    ("typed", "domain"),
    [
        ("https://Daily.Example/path", "daily.example"),
        (" localhost:8080 ", "localhost"),
        ("bücher.example.", "xn--bcher-kva.example"),
    ],
)
def test_a_domain_is_taken_as_people_type_it(conn, typed, domain):
    assert add_site(conn, typed).domain == domain
    assert get_site(conn, typed).domain == domain


@pytest.mark.parametrize("typed", ["", "two words", 'a"b.example', "*.example", "\0"])
def test_what_is_no_domain_is_refused(conn, typed):
    with pytest.raises(BadInput, match="no domain name"):
        add_site(conn, typed)


def test_www_names_the_same_site(conn, site):
    with pytest.raises(Conflict, match="exists already"):
        add_site(conn, "www.news.example")


def test_commands_add_a_site_and_print_a_token_alone(command, client):
    assert 'data-site="a.example"' in command(
        "site", "add", "a.example", "--alias", "b.example", "--timezone", "asia/calcutta"
    )
    token = command("token", "create", "--site", "a.example").strip()
    headers = {"Authorization": f"Bearer {token}"}
    shown = client.get("/site", headers=headers).json()
    assert (shown["aliases"], shown["timezone"]) == (["b.example"], "Asia/Calcutta")
    assert client.patch("/site", json={}, headers=headers).status_code == 403


def test_an_unknown_site_or_zone_gets_one_line(command):
    with pytest.raises(SystemExit, match=r"There is no site a\.example"):
        command("token", "create", "--site", "a.example")
    for zone in ("Mars", "localtime"):
        with pytest.raises(SystemExit, match="no time zone"):
            command("site", "add", "a.example", "--timezone", zone)


def test_thresholds_change_one_at_a_time(client, command):
    assert client.patch("/site", json={"bounce_seconds": 20}).status_code == 200
    assert "recompute" in command("site", "set", "news.example", "--idle-seconds", "30")
    shown = client.get("/site").json()
    assert (shown["bounce_seconds"], shown["idle_seconds"], shown["read_seconds"]) == (20, 30, 5)
    assert "idle_seconds" in client.patch("/site", json={"idle_seconds": 1}).json()["detail"]


def test_aliases_are_added_and_dropped_one_by_one(client, command):
    command("site", "set", "news.example", "--alias", "a.example", "--alias", "b.example")
    command("site", "set", "news.example", "--alias", "c.example", "--drop-alias", "A.example")
    assert command("site", "list") == "news.example\tUTC\tb.example\tc.example\n"
    with pytest.raises(SystemExit, match="is no alias"):
        command("site", "set", "news.example", "--drop-alias", "a.example")
