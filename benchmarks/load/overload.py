"""More readers than the collector will keep waiting: first at full speed, then with no commits."""

import resource
from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import numpy as np

from app.base.database import connect
from app.collect.group_commit import MAX_WAITING_BEACONS
from benchmarks.load.installation import serving
from benchmarks.load.meters import memory_mb
from benchmarks.load.sender import send
from benchmarks.load.traffic import Traffic

CONNECTIONS = MAX_WAITING_BEACONS * 3 // 2
SECONDS = 12


def overload(traffic: Traffic, token: str) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print(f"Overload, {CONNECTIONS:,} connections that never pause:")
    with serving("--no-worker") as (server, port), connect() as obstacle:
        headers = {"Authorization": f"Bearer {token}"}
        editor = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60)
        editor.get("/reports/articles")
        for name in ("the database keeps up", "the database takes nothing"):
            reports, megabytes = [], []
            with ThreadPoolExecutor(1) as pool:
                requests = traffic.requests(CONNECTIONS)
                sending = pool.submit(
                    send, port, requests, seconds=SECONDS, connections=CONNECTIONS
                )
                while not wait([sending], 0.5).done:
                    reply = editor.get("/reports/articles").raise_for_status()
                    reports.append(reply.elapsed.total_seconds())
                    megabytes.append(memory_mb(server.pid))
            result = sending.result()
            median, most = np.percentile(result.latencies, [50, 100])
            print(f"  {name}: statuses {dict(result.statuses)}")
            print(f"    replies in {median:.2f} s (median), {most:.1f} s at most")
            print(f"    a report in {max(reports):.2f} s at most; {max(megabytes):.0f} MB at most")
            obstacle.execute("LOCK inbox")
