"""Faults at random under load, then an audit. Fails unless every acknowledged beacon counts once.

python -m benchmarks.faults [kill_collector=34 kill_worker=33 cut=5 ...] [--seed 0] [--rate 1000]
"""

import argparse
import logging
import os
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile

from app.base.database import database_url
from benchmarks.faults.audit import audit
from benchmarks.faults.ledger import Ledger
from benchmarks.faults.relay import relay_to
from benchmarks.faults.rig import RECOVERY_SECONDS, Rig
from benchmarks.load.installation import installation
from benchmarks.load.sender import send
from benchmarks.load.traffic import Traffic

FAULTS = {
    "kill_collector": 34,
    "kill_worker": 33,
    "kill_postgres": 33,
    "cut": 5,
    "stall": 5,
    "stall_for_good": 2,
    "fill_disk": 2,
}
# So often the next fault strikes before the last is overcome.
OVERLAP_SHARE = 0.25
IN_NAMESPACE = "READGAUGE_FAULTS_OWN_MOUNTS"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", help=f"NAME=TIMES; by default {FAULTS}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=1000, help="beacons a second")
    options = parser.parse_args()
    times = dict(fault.split("=") for fault in options.faults) or FAULTS
    faults = [name for name, number in times.items() for _ in range(int(number))]
    logging.getLogger("psycopg").setLevel(logging.ERROR)

    with _disk(is_small="fill_disk" in faults) as folder, installation(folder) as token:
        traffic = Traffic(articles=30, readings=300, seed=options.seed)
        ledger = Ledger(traffic.requests(200), options.seed)
        _inflict(faults, ledger, options.rate, options.seed)
        findings = audit(ledger, token)
    print(
        f"{ledger.statuses[204]:,} beacons of {len(ledger.acknowledged):,} views acknowledged, "
        f"{ledger.statuses[503]:,} refused with 503, {ledger.statuses[0]:,} cut off"
    )
    if findings:
        sys.exit("\n".join(findings))
    print("Each counts exactly once, and the reports equal a recomputation.")


@contextmanager
def _disk(is_small: bool) -> Iterator[Path | None]:
    """A tmpfs to fill, in a mount namespace that ends with this process. That takes root."""
    if not is_small:
        yield None
        return
    if IN_NAMESPACE not in os.environ:
        os.execvpe(
            "unshare", ["unshare", "--mount", *sys.orig_argv], os.environ | {IN_NAMESPACE: "1"}
        )
    with TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2g", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def _inflict(faults: list[str], ledger: Ledger, rate: float, seed: int) -> None:
    random, is_over = Random(seed), threading.Event()
    recoveries: dict[str, list[float]] = defaultdict(list)
    with relay_to(database_url()) as relay, TemporaryFile() as log, ThreadPoolExecutor() as pool:
        rig = Rig(relay, ledger, log, seed)
        sending = pool.submit(
            send,
            rig.port,
            ledger,
            seconds=RECOVERY_SECONDS * (len(faults) + 2),
            connections=50,
            rate=rate,
            on_reply=ledger.on_reply,
            is_over=is_over.is_set,
        )
        try:
            rig.recover()
            for fault in random.sample(faults, len(faults)):
                time.sleep(random.uniform(0, 1))
                getattr(rig, fault)()
                struck = time.monotonic()
                rig.restart()
                if not fault.startswith("kill") or random.random() >= OVERLAP_SHARE:
                    rig.recover()
                    recoveries[fault].append(time.monotonic() - struck)
            rig.recover()
        except BaseException:
            log.seek(0)
            sys.stderr.buffer.write(log.read()[-20_000:])
            raise
        finally:
            statuses = rig.stop()  # Under load, like the faults.
            is_over.set()
        sending.result()
    assert statuses == [0, 0], f"SIGTERM ended the collector and the worker with {statuses}"
    for fault, seconds in sorted(recoveries.items()):
        print(
            f"{fault}, {faults.count(fault)} times: caught up in {median(seconds):.1f} s (median), "
            f"{max(seconds):.1f} s at most"
        )


if __name__ == "__main__":
    main()
