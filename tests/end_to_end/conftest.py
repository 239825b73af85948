import httpx
import pytest

from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.tokens import create_token
from app.base.database import transaction
from tests.conftest import installation
from tests.processes import READGAUGE, running
from tests.tracker.conftest import chromium, lasting_reader, new_reader, news, reader

__all__ = ["chromium", "lasting_reader", "new_reader", "news", "reader"]


@pytest.fixture(scope="module")
def service(postgres, template, tmp_path_factory):
    """A REST client of `readgauge serve`, with its worker and fetcher, for the site `localhost`."""
    with installation(postgres, template, tmp_path_factory.mktemp("data")):
        with transaction() as conn:
            token = create_token(conn, add_site(conn, "localhost"), Role.ADMIN)
        with (
            running([*READGAUGE, "serve", "--port", "0"]) as server,
            httpx.Client(
                base_url=server.url, headers={"Authorization": f"Bearer {token}"}, timeout=30
            ) as client,
        ):
            client.origin = server.url.rstrip("/")
            yield client
