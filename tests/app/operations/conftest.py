import re
from datetime import UTC, datetime, timedelta

import pytest

from app.accounts.sites import add_site
from tests.beacons import BOUNCE, DEEP, beacon, count
from tests.clock import zone_at_noon

NO_REPORTS = ("/site", "/metrics", "/rg", "/ui")
MOVE_WITH_THE_CLOCK = ("/reports/today", "/reports/live")
FEEDBACK_CURSOR = r"\bc\d{16}\b"


@pytest.fixture
def site(conn):
    return add_site(conn, "news.example", timezone=zone_at_noon())


@pytest.fixture
def other_site(conn, site):
    return add_site(conn, "other.example", timezone=site.timezone)


@pytest.fixture
def read():
    """`read(site, 40, reader="r")` counts two views of /a1 that began 40 days ago."""

    def views(site, days_ago=0, **fields):
        page = {"site": site.domain, "url": f"https://{site.domain}/a1", "id": "a1"}
        beacons = [beacon(stops, **page | fields) for stops in (DEEP, BOUNCE)]
        beacons[0] |= {"teasers": [["/a2", 1, 1500, 1], ["/a3", 2, 1200, 0]], "clicks": ["/a2"]}
        count(site, *beacons, at=datetime.now(UTC) - timedelta(days=days_ago))

    return views


@pytest.fixture
def reports(api):
    """Everything that a client can read without naming more than the article a1."""

    def replies(client):
        paths = [
            path.replace("{id}", "a1")
            for path, methods in api.openapi()["paths"].items()
            if "get" in methods and not path.startswith(NO_REPORTS + MOVE_WITH_THE_CLOCK)
        ]
        found = {path: client.get(path) for path in paths if "{" not in path}
        assert found["/articles/a1/engagement"].json()["views"] > 0
        return {
            path: re.sub(FEEDBACK_CURSOR, "", reply.text)
            for path, reply in found.items()
            if reply.is_success
        }

    return replies
