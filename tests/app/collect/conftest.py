import json
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from app.server.application import Application
from tests.beacons import BROWSER


@pytest.fixture
def collector(site):
    """Starts a collector under the settings of the moment, and gives the function that posts."""
    with ExitStack() as stack:

        def start(peer="203.0.113.9"):
            client = stack.enter_context(TestClient(Application(), client=(peer, 1234)))

            def post(body, **headers):
                headers = {name.replace("_", "-"): value for name, value in headers.items()}
                return client.post(
                    "/collect",
                    content=json.dumps(body) if isinstance(body, dict) else body,
                    headers={"content-type": "text/plain", "user-agent": BROWSER} | headers,
                )

            post.client, post.stop = client, stack.close
            return post

        yield start


@pytest.fixture
def post(collector):
    return collector()
