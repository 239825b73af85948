import numpy as np
import pytest
from fastapi.testclient import TestClient

from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.tokens import create_token
from app.articles.store import store_articles
from app.base.database import transaction
from app.links.training import train_links
from benchmarks.links_site import simulate_beacons, simulate_stories
from tests.beacons import count
from tests.conftest import installation


@pytest.fixture
def links(client):
    def get(article="a1", **parameters):
        reply = client.get(f"/articles/{article}/links", params=parameters)
        assert reply.status_code == 200, reply.text
        return reply.json()["links"]

    return get


@pytest.fixture
def upload(client):
    def send(content):
        reply = client.post("/imports/link-clicks", content=content)
        assert reply.status_code == 200, reply.text

    return send


@pytest.fixture(scope="module")
def trained(postgres, template, tmp_path_factory, api):
    """A client of a site with a model, and its stories. The last ten have had no readers."""
    with installation(postgres, template, tmp_path_factory.mktemp("data")):
        stories, random = simulate_stories("news.example", 60), np.random.default_rng(0)
        with transaction() as conn:
            site = add_site(conn, "news.example")
            token = create_token(conn, site, Role.ADMIN)
            store_articles(conn, site, [story.record for story in stories])
        count(
            site, *(b for s in stories[:-10] for b in simulate_beacons(site.domain, s, 150, random))
        )
        with transaction() as conn:
            train_links(conn, site)
        yield TestClient(api, headers={"Authorization": f"Bearer {token}"}), stories
