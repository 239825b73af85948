"""Short seeded runs of `benchmarks.faults`, and the proof that its audit can fail."""

import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import pytest

from app.accounts.roles import Role
from app.accounts.tokens import create_token
from app.collect.inbox import deliver
from app.collect.readers import Device
from app.pageviews.worker import drain
from benchmarks.faults.audit import audit
from benchmarks.faults.ledger import Ledger
from benchmarks.load.traffic import Traffic
from tests.faults.namespaces import may_unshare


def test_kills_cuts_and_a_full_disk_lose_nothing():
    faults = ["kill_collector=1", "kill_worker=2", "kill_postgres=1", "cut=1", "stall=1"]
    has_disk = may_unshare("--mount")
    command = [sys.executable, "-m", "benchmarks.faults", "--seed=1", "--rate=150", *faults]
    run = subprocess.run(
        [*command, f"fill_disk={has_disk:d}"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert (run.returncode, "counts exactly once" in run.stdout) == (0, True), run.stderr
    if not has_disk:
        pytest.skip("passed, but for the full disk, which needs root and a mount namespace")


def test_the_audit_finds_a_lost_beacon_and_a_doubled_sum(conn, site):
    ledger = Ledger(Traffic(articles=2, readings=10, front_share=0).last_beacons(), seed=0)
    requests = list(islice(ledger, 10))
    for request in requests:
        ledger.on_reply(request, 204)
    deliver(conn, [r.inbox_row(site.id, time.time(), 1, Device.MOBILE, None) for r in requests[1:]])
    drain()
    conn.execute("""INSERT INTO fact_chunks (site_id, day, row_count, facts)
                    SELECT site_id, day, row_count, facts FROM fact_chunks""")
    findings = audit(ledger, create_token(conn, site, Role.ADMIN))
    assert "1 acknowledged beacons lost" in findings
    assert "/reports/totals differs from its recomputation" in findings
