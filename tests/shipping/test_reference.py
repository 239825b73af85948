import subprocess
import sys

import pytest

from tests.shipping.reference import DOCS, PAGES

SLOW_TO_LOAD = {"duckdb", "httpx", "lightgbm", "lxml", "pyarrow", "scipy", "sklearn", "sqlalchemy"}


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_up_to_date(name):
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name](), "run `make docs`"


@pytest.mark.parametrize(
    ("roles", "unwanted"),
    [
        (["commands"], SLOW_TO_LOAD | {"fastapi", "numpy", "psycopg", "pydantic"}),
        (["routes"], SLOW_TO_LOAD),
        (["jobs", "tally"], SLOW_TO_LOAD | {"fastapi"}),
    ],
    ids=["help", "serve", "worker"],
)
def test_a_start_loads_no_library_that_it_may_not_need(roles, unwanted):
    script = f"""
import sys
from app.base.features import feature_modules
for role in {roles}:
    feature_modules(role)
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert unwanted.intersection(loaded) == set()
