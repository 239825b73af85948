"""Times every command, route, page and estimator on a simulated site, with peak memory.

    python -m benchmarks.everything usual      100,000 views of 1,000 articles in 30 days
    python -m benchmarks.everything tenfold    a million views of 10,000

It needs Linux and Chromium, and uses a throw-away installation. Routes are asked about all time,
but those that export views and feedback about yesterday and today; the commands export all.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from app.accounts.sites import get_site
from app.base.database import connect, transaction
from app.base.folders import data_dir
from benchmarks.everything import commands, routes
from benchmarks.everything.coverage import untimed
from benchmarks.everything.estimators import time_estimators
from benchmarks.everything.pages import time_pages
from benchmarks.everything.site import SIZES, fill
from benchmarks.load.installation import installation
from benchmarks.load.traffic import DOMAIN


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("size", choices=SIZES, nargs="?", default="usual")
    parser.add_argument("--long", action="store_true", help=f"tenfold: {', '.join(commands.LONG)}")
    options = parser.parse_args()
    size, start = SIZES[options.size], time.monotonic()
    is_short = options.size == "tenfold" and not options.long
    skipped = dict.fromkeys(commands.LONG if is_short else (), "it takes --long")
    if missing := untimed():
        raise SystemExit(f"Neither timed nor listed as left out: {', '.join(missing)}")
    with installation():
        with transaction() as conn:
            site = get_site(conn, DOMAIN)
        fill(site, size, data_dir())
        print(f"{size.views:,} simulated views of {size.articles:,} articles")
        commands.time_preparing(data_dir(), skipped)
        with connect(autocommit=True) as conn:
            conn.execute("VACUUM ANALYZE")
        time_pages(site)
        routes.time_routes(site)
        commands.time_others(data_dir(), skipped)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(time_estimators, size).result()
    print()
    for name, reason in (skipped | commands.LEFT_OUT | routes.LEFT_OUT).items():
        print(f"Left out: {name}: {reason}")
    print(f"In all: {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
