"""From beacon to report at a steady rate, while an editor watches a ranking."""

import threading
import time

import httpx
import numpy as np

from app.base.database import transaction
from benchmarks.load.installation import serving
from benchmarks.load.meters import MB, QUEUE_TABLES, Cpu, memory_mb, table_bytes, wal_bytes
from benchmarks.load.sender import send
from benchmarks.load.traffic import HEARTBEAT_MS, Request, Traffic

WATCH_SECONDS = 2
MARKERS_A_SECOND = 10


def pipeline(traffic: Traffic, token: str, yardstick: float, rate: float, seconds: float) -> None:
    samples: list[tuple[float, float, float]] = []
    lags: list[float] = []
    markers: list[tuple[Request, float]] = []
    done = threading.Event()

    def mark(request: Request, status: int) -> None:
        """Some views, by the time at which their last beacon was acknowledged."""
        if request.is_last and status == 204:
            now = time.monotonic()
            if not markers or now - markers[-1][1] > 1 / MARKERS_A_SECOND:
                markers.append((request, now))

    def watch_lag() -> None:
        """A view's row and its part in every report are committed together."""
        while not done.wait(0.1):
            waiting = markers[len(lags) :]
            with transaction() as conn:
                query = "SELECT id, seq FROM views WHERE id = ANY(%s::uuid[])"
                rows = conn.execute(query, [[request.view.decode() for request, _ in waiting]])
                counted = {(row.id.hex.encode(), row.seq) for row in rows}
            for request, since in waiting:
                if (request.view, request.seq) not in counted:
                    break
                lags.append(time.monotonic() - since)

    def watch_reports() -> None:
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers) as client:
            while not done.wait(WATCH_SECONDS):
                report = client.get("/reports/articles", timeout=60).raise_for_status()
                queues = table_bytes(QUEUE_TABLES).total() / MB
                samples.append((memory_mb(server.pid), queues, report.elapsed.total_seconds()))

    # As many readers as send this rate at one heartbeat each.
    readers = round(rate * HEARTBEAT_MS / 1000)
    with serving() as (server, port):
        watchers = [threading.Thread(target=watch) for watch in (watch_lag, watch_reports)]
        time.sleep(3)  # The worker starts after the web process.
        cpu, wal = Cpu(server.pid), wal_bytes()
        for watcher in watchers:
            watcher.start()
        requests = traffic.requests(readers)
        result = send(port, requests, seconds=seconds, connections=2000, rate=rate, on_reply=mark)
        done.set()
        for watcher in watchers:
            watcher.join()
        lags += [time.monotonic() - since for _, since in markers[len(lags) :]]
        beacons = result.statuses[204]
        megabytes, queues, reports = np.transpose(samples)
        filled = readers * traffic.beacons_per_view / rate
        print(f"  {result.describe(yardstick)} (target: 10 times)")
        print(f"  {cpu.each_of(beacons)}, and {(wal_bytes() - wal) / beacons:,.0f} bytes of WAL")
        print(f"  lag: median {np.median(lags):.1f} s, at most {max(lags):.1f} s (target: 5 s)")
        print(f"  the ranking of articles meanwhile: median {np.median(reports) * 1000:.0f} ms")
        print(f"  open views grow for {filled:.0f} s, to {readers:,}; then all should stay flat")
        print(f"  memory by tenths of the run: {_by_tenths(megabytes)} MB")
        print(f"  inbox and open views by tenths of the run: {_by_tenths(queues)} MB")


def _by_tenths(values: np.ndarray) -> str:
    return ", ".join(f"{part.max(initial=0):.0f}" for part in np.array_split(values, 10))
