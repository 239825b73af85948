from datetime import date
from random import Random

import pytest
from fastapi.testclient import TestClient

from app.accounts.roles import Role
from app.accounts.tokens import create_token
from app.base.database import transaction
from tests.app.reports.newsroom import Newsroom
from tests.app.reports.plain import random_query
from tests.conftest import installation

# The third day has 23 hours, 25 hours, and hours that begin at half past.
CLOCKS = [
    ("Europe/London", date(2026, 3, 27)),
    ("America/New_York", date(2025, 10, 31)),
    ("Asia/Calcutta", date(2025, 12, 29)),
]


def open_newsroom(clock, postgres, template, folder, api):
    with installation(postgres, template, folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr("app.reports.compaction.SUMMARISED_FROM_ROWS", 12)
        patch.setattr("app.reports.compaction.ALWAYS_MERGED_ROWS", 12)
        patch.setattr("app.reports.scanning.ROWS_A_THREAD", 30)
        room = Newsroom(*clock, seed=clock[0])
        room.live_through_events()
        with transaction() as conn:
            token = create_token(conn, room.site, Role.ADMIN)
        room.client = TestClient(api, headers={"Authorization": f"Bearer {token}"})
        room.get = lambda path, query=None, **more: (
            room.client.get(path, params=(query or {}) | more).raise_for_status().json()
        )
        yield room


@pytest.fixture(scope="module", params=CLOCKS, ids=lambda clock: clock[0])
def room(request, postgres, template, tmp_path_factory, api):
    yield from open_newsroom(request.param, postgres, template, tmp_path_factory.mktemp("r"), api)


@pytest.fixture(scope="module")
def london(postgres, template, tmp_path_factory, api):
    yield from open_newsroom(CLOCKS[0], postgres, template, tmp_path_factory.mktemp("r"), api)


@pytest.fixture
def queries(request, room):
    """No filter, and then seeded ones that differ from test to test."""
    random = Random(request.node.name)
    return [{}, *(random_query(random, room) for _ in range(4))]
