import pytest

from tests.app.articles.newsroom import Newsroom
from tests.app.articles.web import Web


@pytest.fixture
def room(site, client):
    return Newsroom(site, client)


@pytest.fixture
def web():
    with Web() as server:
        yield server
