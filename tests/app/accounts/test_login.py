"""Passwords, one-time links, the limits on guessing, and sessions."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.accounts import sessions
from app.accounts.passwords import password_link, redeem_link, set_password, user_of_link
from app.accounts.sessions import check_login, end_session, session_user, start_session
from app.accounts.users import add_user, has_owner
from app.base.database import transaction
from app.base.errors import BadInput, NotFound, NotSignedIn, TooManyRequests, UserError

ANN, PASSWORD, HOME = "ann@news.example", "a long password", "198.51.100.1"


def secret_of(link):
    return link.rpartition("/")[2]


def redeem(link, email="", password=PASSWORD):
    with transaction() as conn:
        return redeem_link(conn, secret_of(link), email, password)


def outcome(action, *arguments):
    try:
        return type(action(*arguments)).__name__
    except UserError as error:
        return type(error).__name__


def test_a_link_sets_a_password_once(conn):
    ann = add_user(conn, ANN)
    link, spare = password_link(conn, ann), password_link(conn, ann)
    with pytest.raises(BadInput, match="10 to 1,000 characters"):
        redeem(link, password="short")
    assert redeem(link, "someone@else.example") == ann
    assert check_login(" Ann@News.Example ", PASSWORD, HOME) == ann
    for used in (link, spare, "/login/made-up"):
        with pytest.raises(NotFound, match="used or has expired"):
            redeem(used)


def test_links_and_sessions_expire(conn, member):
    ann = member(ANN)
    link, session = password_link(conn, ann), start_session(conn, ann)
    assert user_of_link(conn, secret_of(link)) == session_user(conn, session) == ann
    conn.execute("UPDATE password_links SET expires_at = expires_at - interval '73 hours'")
    conn.execute("UPDATE sessions SET expires_at = expires_at - interval '31 days'")
    assert (outcome(redeem, link), session_user(conn, session)) == ("NotFound", None)


def test_the_links_of_several_starts_make_one_owner(conn):
    links = [password_link(conn, None) for _ in range(4)]
    assert not has_owner(conn)
    with ThreadPoolExecutor(4) as pool:
        emails = [f"owner{number}@news.example" for number in range(4)]
        outcomes = sorted(pool.map(outcome, [redeem] * 4, links, emails))
    assert outcomes == ["NotFound"] * 3 + ["User"]
    assert conn.execute("SELECT is_owner FROM users").fetchall() == [(True,)]


def test_a_wrong_password_and_a_wrong_address_are_told_alike(conn, member):
    member(ANN)
    add_user(conn, "invited@news.example")
    for email, password in [
        (ANN, "wrong"),
        ("bo@news.example", PASSWORD),
        ("invited@news.example", ""),
    ]:
        with pytest.raises(NotSignedIn, match="The email address or the password is wrong"):
            check_login(email, password, HOME)


def test_a_password_is_the_same_however_a_keyboard_composes_its_accents(member):
    ann = member(ANN, password="caf\u00e9 au lait")
    assert check_login(ANN, "cafe\u0301 au lait", HOME) == ann


def test_logging_out_ends_one_session_and_a_new_password_all(conn, member):
    ann = member(ANN)
    laptop, phone = start_session(conn, ann), start_session(conn, ann)
    end_session(conn, laptop)
    assert (session_user(conn, laptop), session_user(conn, phone)) == (None, ann)
    set_password(conn, ann, "another password")
    assert session_user(conn, phone) is None
    assert outcome(check_login, ANN, PASSWORD, HOME) == "NotSignedIn"


def test_guessing_is_cut_off_without_locking_the_user_out_elsewhere(conn, member):
    ann = member(ANN)
    with ThreadPoolExecutor(4) as pool:
        guesses = pool.map(lambda n: outcome(check_login, ANN, "x", f"2001:db8::{n}"), range(14))
    assert sorted(guesses) == ["NotSignedIn"] * 10 + ["TooManyRequests"] * 4
    with pytest.raises(TooManyRequests, match="15 minutes"):
        check_login(ANN, PASSWORD, "2001:db8::99")
    assert [check_login(ANN, PASSWORD, HOME) for _ in range(12)] == [ann] * 12
    conn.execute("UPDATE login_attempts SET expires_at = expires_at - interval '16 minutes'")
    assert check_login(ANN, PASSWORD, "2001:db8::99") == ann


@pytest.mark.parametrize(
    ("limit", "email", "address"),
    [
        ("ATTEMPTS_PER_ADDRESS", "user{}@news.example", HOME),
        ("ATTEMPTS_PER_ACCOUNT", ANN, "198.51.100.{}"),
    ],
)
def test_guesses_that_are_spread_out_are_cut_off_too(database, monkeypatch, limit, email, address):
    monkeypatch.setattr(sessions, limit, 3)
    guesses = [outcome(check_login, email.format(n), "x", address.format(n)) for n in range(4)]
    assert guesses == ["NotSignedIn"] * 3 + ["TooManyRequests"]


def test_no_secret_is_stored(conn, member, client):
    ann = member(ANN)
    token = client.post("/site/tokens", json={}).json()["token"]
    secrets = [PASSWORD, token, start_session(conn, ann), secret_of(password_link(conn, ann))]
    tables = ("users", "tokens", "sessions", "password_links")
    stored = repr([conn.execute(f"SELECT * FROM {table}").fetchall() for table in tables])
    assert "$argon2id$" in stored
    assert [secret for secret in secrets if secret in stored] == []
