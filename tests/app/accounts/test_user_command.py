import pytest

from app.accounts.passwords import user_of_link


def roles(client):
    return {user["email"]: user["role"] for user in client.get("/site/users").json()["users"]}


def test_it_prints_a_link_alone(conn, command, site, configure):
    configure(public_url="https://stats.example/rg/")
    link = command("user", "add", "ann@news.example", "--site", "news.example")
    base, _, secret = link.removesuffix("\n").rpartition("/")
    assert base == "https://stats.example/rg/login"
    assert user_of_link(conn, secret).email == "ann@news.example"


def test_only_the_first_new_user_without_a_site_becomes_the_owner(conn, command, site):
    command("user", "add", "ann@news.example", "--site", "news.example")
    for name in ("ann", "bo", "cy"):
        command("user", "add", f"{name}@news.example")
    command("user", "add", "di@news.example", "--owner")
    owners = conn.execute("SELECT email FROM users WHERE is_owner ORDER BY 1").fetchall()
    assert owners == [("bo@news.example",), ("di@news.example",)]


def test_a_new_link_keeps_the_role(command, client):
    add_ann = ("user", "add", "ann@news.example", "--site", "news.example")
    for options, role in [([], "viewer"), (["--role", "admin"], "admin"), ([], "admin")]:
        command(*add_ann, *options)
        assert roles(client) == {"ann@news.example": role}


def test_an_unknown_site_adds_nobody(conn, command):
    with pytest.raises(SystemExit, match="There is no site"):
        command("user", "add", "ann@news.example", "--site", "news.example")
    assert conn.execute("SELECT * FROM users").fetchall() == []
