"""Times the quality routes and commands on a site of simulated views, and `import readings`.

    python -m benchmarks.quality [--views 1000000] [--rows 100000]

It uses a throw-away installation.
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.tokens import create_token
from app.base.database import transaction
from app.server.api import create_api
from benchmarks.commands import run_command
from benchmarks.load.installation import installation, readgauge
from benchmarks.quality_site import fill
from tests.app.quality.study import simulated_study

ROUNDS = 5
TARGET_MS = 500
ARTICLES_OF_A_READER = 40
PATHS = [
    "/articles/story-1504/quality",
    *(f"/quality/{name}" for name in ("headlines", "clicks", "behaviours", "preferences")),
    "/quality/labels",
    "/quality/queue",
]


def time_command(name: str, *arguments: object) -> None:
    print(f"{name:44} {run_command(readgauge(*arguments))}")


def time_study(rows: int, folder: Path) -> None:
    with transaction() as conn:
        site = ("--site", add_site(conn, f"study-{rows}.example").domain)
    study = simulated_study(rows // ARTICLES_OF_A_READER, ARTICLES_OF_A_READER)
    study.to_csv(path := folder / "study.csv", index=False)
    time_command(f"import readings, {rows:,} rows", "import", "readings", path, *site)
    for verb in ("train", "evaluate"):
        time_command(f"{verb} quality on them", verb, "quality", *site)


def time_site(views: int) -> None:
    with transaction() as conn:
        site = add_site(conn, "quality.example")
        token = create_token(conn, site, Role.EDITOR)
    fill(site, views)
    time_command(f"train quality, {views:,} views", "train", "quality", "--site", site.domain)
    export = ("export", "feedback", "--site", site.domain)
    time_command("export feedback, since midnight", *export, "--since", site.today())
    time_command("export feedback, all", *export)
    client = TestClient(create_api(), headers={"Authorization": f"Bearer {token}"})
    for path in PATHS:
        took = [client.get(path).raise_for_status().elapsed for _ in range(ROUNDS)]
        middle = median(1000 * each.total_seconds() for each in took)
        print(f"GET {path:40} {middle:5.0f} ms (target {TARGET_MS})")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--views", type=int, default=1_000_000)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    with installation(), TemporaryDirectory() as folder:
        for rows in (2000, options.rows):
            time_study(rows, Path(folder))
        time_site(options.views)


if __name__ == "__main__":
    main()
