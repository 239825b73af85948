import psycopg
import pytest
from pydantic import BaseModel

from app.accounts.sites import Site
from app.transfer import cells
from app.transfer.importing import ImportOptions, run_import
from app.transfer.kinds import ImportKind
from models_core.thresholds import Thresholds


class Sample(BaseModel):
    article: cells.Reference
    title: str | None = None
    views: cells.Count | None = None
    score: cells.Number | None = None
    read_rate: cells.Share | None = None
    ratio: cells.Ratio | None = None
    dwell_seconds: cells.Duration | None = None
    time: cells.Moment | None = None
    clicked: cells.YesNo | None = None
    tags: cells.Names | None = None


@pytest.fixture(scope="module")
def module_conn(postgres):
    with psycopg.connect(postgres, autocommit=True) as connection:
        yield connection


@pytest.fixture(scope="module")
def read(module_conn, tmp_path_factory):
    """`read(content, **options)` imports a file for a site in Paris and gives the set cells."""
    site = Site(1, "news.example", (), "Europe/Paris", 1, Thresholds())
    path = tmp_path_factory.mktemp("files") / "file"

    def run(content, **options):
        rows = []

        def store(conn, site, given):
            rows.extend(row.model_dump(exclude_unset=True) for row in given)
            return len(rows)

        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        kind = ImportKind("samples", Sample, store, aliases={"id": "article", "url": "article"})
        run.report = run_import(module_conn, site, kind, path, ImportOptions(**options))
        return rows

    return run
