import pytest
from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST
from fastapi.testclient import TestClient

from app.accounts import passwords
from app.accounts.roles import Role
from app.accounts.sessions import SESSION_COOKIE, start_session
from app.accounts.users import add_user, set_role


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher.from_parameters(CHEAPEST))
    passwords._hash_of_nothing_known.cache_clear()
    yield
    passwords._hash_of_nothing_known.cache_clear()


@pytest.fixture
def member(conn, site):
    """`member("ann@news.example", "editor")` is a user with a password; "owner" is no role."""

    def make(email, role="viewer", password="a long password"):
        user = add_user(conn, email, is_owner=role == "owner")
        if role != "owner":
            set_role(conn, site, user, Role(role))
        passwords.set_password(conn, user, password)
        return user

    return make


@pytest.fixture
def browser_of(api, conn):
    return lambda user: TestClient(api, cookies={SESSION_COOKIE: start_session(conn, user)})
