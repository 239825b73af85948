"""Times the operator's commands on simulated views: `python -m benchmarks.operations [VIEWS]`."""

import sys
import time
from itertools import islice
from pathlib import Path
from random import Random

from psycopg.conninfo import make_conninfo

from app.accounts.sites import list_sites
from app.base.database import connect, database_url, transaction
from app.base.exits import plain_exits
from app.base.folders import data_dir
from app.base.private_postgres.binaries import find_binaries
from app.collect.inbox import deliver
from app.collect.readers import Device
from app.pageviews.worker import drain
from benchmarks.commands import run_command
from benchmarks.load.installation import installation, readgauge
from benchmarks.load.traffic import DOMAIN, Traffic

DAYS = 100
COUNTED_A_DAY = 100
RETAIN = "from app.operations.retention import apply_retention; apply_retention()"


def fill(views: int) -> None:
    """The worker counts the first views. The rest are copies under other ids and readers."""
    beacons, random = Traffic(articles=500, readings=4000, front_share=0).last_beacons(), Random(0)
    with transaction() as conn:
        [site] = list_sites(conn)
    for days_ago in range(DAYS, 0, -1):
        rows = []
        for request in islice(beacons, COUNTED_A_DAY):
            at = time.time() - (days_ago + random.random()) * 86_400
            rows.append(request.inbox_row(site.id, at, random.getrandbits(63), Device.MOBILE, "DE"))
        with transaction() as conn:
            deliver(conn, rows)
    drain()
    with connect(autocommit=True) as conn:
        conn.execute(
            f"""CREATE TEMP TABLE copies AS SELECT views.* FROM generate_series(2,
                    {views // (DAYS * COUNTED_A_DAY)}) AS copy, views ORDER BY copy;
                UPDATE views SET reader_id = 'r' WHERE reader % 100 = 0;
                UPDATE copies SET id = gen_random_uuid(), reader = random() * 2 ^ 62;
                INSERT INTO views SELECT * FROM copies"""
        )
        conn.execute("VACUUM ANALYZE")
        conn.execute("CREATE DATABASE rival")


def measure(label: str, command: list[str] | list[str | Path], runs: int = 1) -> None:
    print(f"{label:<28}{min(run_command(command) for _ in range(runs))}", flush=True)


def main(views: int) -> None:
    measure("--help (target: 0.3 s)", readgauge("--help"), runs=10)
    with installation():
        fill(views)
        print(f"With {views:,} views of {DAYS} days:")
        ours, theirs, programs = data_dir() / "ours", data_dir() / "theirs", find_binaries(None)
        rival = make_conninfo(database_url(), dbname="rival")
        measure("backup", readgauge("backup", ours))
        measure("  pg_dump -Fc", [programs / "pg_dump", "-Fc", "-f", theirs, database_url()])
        print(f"  {ours.stat().st_size / 1e6:.0f} MB, against {theirs.stat().st_size / 1e6:.0f} MB")
        measure("restore", readgauge("restore", ours, "--force"))
        measure("  pg_restore", [programs / "pg_restore", "-1", "-d", rival, theirs])
        measure("doctor", readgauge("doctor"))
        for verb in ("export", "erase"):
            measure(f"reader {verb}", readgauge("reader", verb, "r", "--site", DOMAIN))
        measure("site retention", readgauge("site", "retention", DOMAIN, "--traces=1", "--views=2"))
        measure("  its first nightly run", [sys.executable, "-c", RETAIN])
        measure("site delete", readgauge("site", "delete", DOMAIN, "--yes"))


if __name__ == "__main__":
    with plain_exits():
        main(int(sys.argv[1]) if sys.argv[1:] else 300_000)
