"""The collector and the whole pipeline under load, beside a textbook route in the same run.

python -m benchmarks.load [idle] [collector] [spread] [hot] [--seconds 600]
"""

import argparse
import os
import sys
import threading
import time
from pathlib import Path

import httpx
import numpy as np
import psutil

from app.base.database import connect, one, transaction
from app.pageviews.backlog import backlog
from benchmarks.load.installation import (
    free_port,
    install,
    readgauge,
    running,
    wait_until_answering,
)
from benchmarks.load.sender import Result, send
from benchmarks.load.traffic import HEARTBEAT_MS, Traffic

PARTS = ("idle", "collector", "spread", "hot")
BURST_SECONDS = 10
QUEUE_TABLES = "^(inbox_.|open_views)$"
MB = 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=" ".join(PARTS))
    parser.add_argument("--seconds", type=float, default=600, help="of each pipeline run")
    parser.add_argument("--times", type=float, default=10, help="its rate over the textbook's")
    options = parser.parse_args()
    traces = Path(os.environ["READGAUGE_TEST_DATA"], "scroll_traces.jsonl")
    token = install()
    spread = Traffic(articles=2000, readings=4000, traces=traces)

    if "idle" in options.parts:
        idle()
    yardstick = textbook(spread)
    if "collector" in options.parts:
        collector(spread, yardstick)
    hot = Traffic(articles=2000, readings=2000, traces=traces, hot_share=0.8)
    for part, traffic in (("spread", spread), ("hot", hot)):
        if part in options.parts:
            print(f"Beacon to report, {part}:")
            pipeline(traffic, token, yardstick, options.times, options.seconds)


def idle() -> None:
    port, started = free_port(), time.monotonic()
    with running(readgauge("serve", "--port", port)) as server:
        wait_until_answering(port)
        ready = time.monotonic() - started
        time.sleep(8)
        print(f"Idle serve: ready in {ready:.2f} s, {memory(server.pid):.0f} MB with its worker")


def textbook(traffic: Traffic) -> float:
    port = free_port()
    with running([sys.executable, "-m", "benchmarks.load.textbook", str(port)]):
        wait_until_answering(port)
        # It gets the number of connections that suits it best.
        rate = max(
            send(port, traffic.requests(1000), seconds=BURST_SECONDS / 2, connections=count).rate
            for count in (8, 20, 64)
        )
    print(f"Textbook route: {rate:,.0f} beacons/s")
    return rate


def collector(traffic: Traffic, yardstick: float) -> None:
    port, requests = free_port(), traffic.requests(20_000)
    with running(readgauge("serve", "--port", port, "--no-worker")):
        wait_until_answering(port)
        send(port, requests, seconds=2, connections=512)
        full = send(port, requests, seconds=BURST_SECONDS, connections=512)
        half = send(port, requests, seconds=BURST_SECONDS, connections=512, rate=full.rate / 2)
    print(f"Collector, one process: {describe(full, yardstick)}")
    print(f"  at half that load: {describe(half, yardstick)}")
    with transaction() as conn:
        conn.execute("TRUNCATE inbox")


def pipeline(traffic: Traffic, token: str, yardstick: float, times: float, seconds: float) -> None:
    rate, port = times * yardstick, free_port()
    samples: list[tuple[float, float, float, float]] = []
    done = threading.Event()

    def watch(pid: int) -> None:
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers) as client:
            while not done.wait(2):
                with transaction() as conn:
                    lag = backlog(conn).lag_seconds
                report = client.get("/reports/articles", timeout=60).raise_for_status()
                queues = table_bytes(f"relname ~ '{QUEUE_TABLES}'") / MB
                samples.append((lag, memory(pid), queues, report.elapsed.total_seconds()))

    # As many readers as send this rate at one heartbeat each.
    requests = traffic.requests(round(rate * HEARTBEAT_MS / 1000))
    with running(readgauge("serve", "--port", port)) as server:
        wait_until_answering(port)
        watcher = threading.Thread(target=watch, args=[server.pid])
        watcher.start()
        result = send(port, requests, seconds=seconds, connections=2000, rate=rate)
        done.set()
        watcher.join()
        lags, megabytes, queues, reports = np.transpose(samples)
        print(f"  {describe(result, yardstick)}")
        print(f"  lag: median {np.median(lags):.1f} s, at most {lags.max():.1f} s")
        print(f"  the ranking of articles meanwhile: median {np.median(reports) * 1000:.0f} ms")
        print(f"  memory by fifths of the run: {by_fifths(megabytes)} MB")
        print(f"  queue tables by fifths of the run: {by_fifths(queues)} MB")
        storage()
    with transaction() as conn:
        conn.execute("TRUNCATE inbox, open_views")


def storage() -> None:
    with connect(autocommit=True) as conn:
        views = one(conn, "SELECT count(*) FROM views").count
    kept = table_bytes(f"relname !~ '{QUEUE_TABLES}|^textbook'")
    print(f"  stored: {kept / max(views, 1):.0f} bytes for each of {views:,} views")


def table_bytes(condition: str) -> int:
    with transaction() as conn:
        query = "SELECT sum(pg_total_relation_size(relid))::int8 FROM pg_stat_user_tables WHERE "
        return one(conn, query + condition).sum


def memory(pid: int) -> float:
    server = psutil.Process(pid)
    return sum(process.memory_info().rss for process in (server, *server.children())) / MB


def by_fifths(values: np.ndarray) -> str:
    return ", ".join(f"{part.max(initial=0):.0f}" for part in np.array_split(values, 5))


def describe(result: Result, yardstick: float) -> str:
    refused = result.statuses.total() - result.statuses[204]
    return (
        f"{result.rate:,.0f} beacons/s, {result.rate / yardstick:.1f} times the textbook route, "
        f"p99 {result.percentile_ms(99):.0f} ms, {refused} refused"
    )


if __name__ == "__main__":
    main()
