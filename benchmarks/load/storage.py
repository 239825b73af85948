"""The room that an article view takes for good, on a site of 12 million views a year."""

import time
from itertools import islice
from random import Random

from app.accounts.sites import list_sites
from app.base.database import connect, transaction
from app.collect.inbox import deliver
from app.collect.readers import Device
from app.pageviews.worker import drain
from app.reports.compaction import settle_site
from benchmarks.load.meters import QUEUE_TABLES, table_bytes
from benchmarks.load.traffic import Traffic

DAYS = 4
VIEWS_A_DAY = 33_000
BATCHES_A_DAY = 24


def storage() -> None:
    beacons = Traffic(articles=2000, readings=4000, front_share=0).last_beacons()
    random, views = Random(0), DAYS * VIEWS_A_DAY
    with transaction() as conn:
        [site] = list_sites(conn)
    before = table_bytes("")
    first, batches = time.time() - DAYS * 86_400, DAYS * BATCHES_A_DAY
    for batch in range(batches):
        rows = []
        for request in islice(beacons, views // batches):
            at = first + (batch + random.random()) * 86_400 / BATCHES_A_DAY
            rows.append(request.inbox_row(site.id, at, random.getrandbits(63), Device.MOBILE, "DE"))
        with transaction() as conn:
            deliver(conn, rows)
        drain()
        if (batch + 1) % (BATCHES_A_DAY // 2) == 0:
            settle_site(site.id)  # As the job that merges chunks would.
        if batch % 4 == 3:
            with connect(autocommit=True) as conn:
                conn.execute("VACUUM")  # As autovacuum would in those hours.
    grown = table_bytes("") - before - table_bytes(QUEUE_TABLES)
    parts = ", ".join(f"{name} {size / views:.0f}" for name, size in grown.most_common(4))
    print(f"Storage: {grown.total() / views:.0f} bytes an article view (target: 600): {parts}")
