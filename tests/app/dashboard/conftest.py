import pytest
from fastapi.testclient import TestClient

from app.accounts.sessions import SESSION_COOKIE
from tests.app.dashboard.pages import session_of


@pytest.fixture
def logged_in(api, site):
    """`logged_in("editor")` is a client with the session of such a user."""
    return lambda role: TestClient(api, cookies={SESSION_COOKIE: session_of(site, role)})
