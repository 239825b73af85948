"""Times the quality analyses, training and `export feedback` on a site of simulated views.

    python -m benchmarks.quality [--views 1000000]

It uses a throw-away installation. With --reuse it takes the one that the environment names, and
fills the site quality.example there unless that exists.
"""

import argparse
import resource
import time
from collections.abc import Callable
from statistics import median

from fastapi.testclient import TestClient

from app.accounts.roles import Role
from app.accounts.sites import add_site, list_sites
from app.accounts.tokens import create_token
from app.base.database import transaction
from app.base.schema import migrate
from app.quality.feedback import feedback_table
from app.server.api import create_api
from app.transfer.options import Format
from app.transfer.writing import encode
from benchmarks.load.installation import install
from benchmarks.quality_site import fill

DOMAIN = "quality.example"
ROUNDS = 5
PATHS = [
    "/articles/story-1504/quality",
    *(f"/quality/{name}" for name in ("headlines", "clicks", "behaviours", "preferences")),
    "/quality/labels",
    "/quality/queue",
]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--views", type=int, default=1_000_000)
    parser.add_argument("--reuse", action="store_true")
    parts = ["train", "routes", "export"]
    parser.add_argument("--only", choices=parts, nargs="*", default=parts)
    options = parser.parse_args()
    (migrate if options.reuse else install)()
    with transaction() as conn:
        known = [site for site in list_sites(conn) if site.domain == DOMAIN]
        site = known[0] if known else add_site(conn, DOMAIN)
        token = create_token(conn, site, Role.EDITOR)
    if not known:
        fill(site, options.views)

    def export(since: str | None) -> None:
        with transaction() as conn:
            table, _ = feedback_table(conn, site, since)
        rows = sum(chunk.count(b"\n") for chunk in encode(table, Format.CSV)) - 1
        print(f"export feedback, {rows:,} rows: ", end="")

    if "export" in options.only:
        for since in (str(site.today()), None):
            print(f"{seconds(lambda since=since: export(since)):.2f} s")
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    if "train" in options.only:
        from app.quality.training import train_quality

        with transaction() as conn:
            print(f"train quality: {seconds(lambda: train_quality(conn, site)):.1f} s")
    if "routes" in options.only:
        client = TestClient(create_api(), headers={"Authorization": f"Bearer {token}"})
        for path in PATHS:
            calls = [lambda path=path: client.get(path).raise_for_status()] * ROUNDS
            print(f"{path:32} {1000 * median(map(seconds, calls)):4.0f} ms")


if __name__ == "__main__":
    main()
