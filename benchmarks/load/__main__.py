"""The collector and the whole pipeline under load, beside a textbook route in the same run.

python -m benchmarks.load [idle] [collector] [overload] [storage] [spread] [hot] [12m] [240m]

With no part named, it runs them all. The last two are those of `benchmarks.reports`.
"""

import argparse
import socket
import subprocess
import sys
import time
from itertools import islice

import httpx

from benchmarks.load.installation import free_port, installation, running, serving, wait_for_port
from benchmarks.load.meters import Cpu, memory_mb
from benchmarks.load.overload import overload
from benchmarks.load.pipeline import pipeline
from benchmarks.load.sender import send
from benchmarks.load.storage import storage
from benchmarks.load.traffic import Traffic

REPORT_SIZES = ("12m", "240m")
PARTS = ("idle", "collector", "overload", "storage", "spread", "hot", *REPORT_SIZES)
BURST_SECONDS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=" ".join(PARTS))
    parser.add_argument("--seconds", type=float, default=600, help="of each pipeline run")
    parser.add_argument("--times", type=float, default=10.1, help="its rate over the textbook's")
    parser.add_argument("--textbook", type=float, help="that route's rate, if not to be measured")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"There is no part {', '.join(sorted(unknown))}.")
    spread, yardstick = Traffic(articles=2000, readings=4000), options.textbook
    if not yardstick and {"collector", "spread", "hot"} & set(options.parts):
        with installation():
            yardstick = textbook(spread)

    for part in options.parts:
        if part in REPORT_SIZES:
            sys.stdout.flush()
            subprocess.run([sys.executable, "-m", "benchmarks.reports", part], check=True)
            continue
        with installation() as token:
            if part == "idle":
                idle(token)
            elif part == "collector":
                collector(spread, yardstick)
            elif part == "overload":
                overload(spread, token)
            elif part == "storage":
                storage()
            else:
                is_hot = part == "hot"
                print(f"Beacon to report, {'80% on one article' if is_hot else '2,000 articles'}:")
                traffic = Traffic(articles=2000, readings=4000, hot_share=0.8) if is_hot else spread
                pipeline(traffic, token, yardstick, options.times * yardstick, options.seconds)


def idle(token: str) -> None:
    traffic = Traffic(articles=10, readings=10, front_share=0)
    started = time.monotonic()
    with serving() as (server, port):
        print(f"Idle serve: ready in {time.monotonic() - started:.2f} s (target: 2 s)")
        time.sleep(65)  # Past the first jobs that run each minute.
        print(f"  {memory_mb(server.pid):.0f} MB with its worker (target: 200)")
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers) as client:
            waits = []
            for views, request in enumerate(islice(traffic.last_beacons(), 10)):
                with socket.create_connection(("127.0.0.1", port)) as wire:
                    wire.sendall(request.data)
                    assert b" 204 " in wire.recv(1000)
                sent = time.monotonic()
                while client.get("/reports/totals").json()["figures"]["views"] == views:
                    time.sleep(0.05)
                waits.append(time.monotonic() - sent)
        print(f"  an ended view is in the reports in {max(waits):.1f} s at most (target: 2 s)")


def textbook(traffic: Traffic) -> float:
    port = free_port()
    with running([sys.executable, "-m", "benchmarks.load.textbook", str(port)]) as server:
        wait_for_port(port)
        cpu = Cpu(server.pid)
        # It gets the number of connections that suits it best.
        results = [
            send(port, traffic.requests(1000), seconds=BURST_SECONDS / 2, connections=count)
            for count in (8, 20, 64)
        ]
        cost = cpu.each_of(sum(result.statuses[204] for result in results))
    rate = max(result.rate for result in results)
    print(f"Textbook route: {rate:,.0f} beacons/s\n  {cost}")
    return rate


def collector(traffic: Traffic, yardstick: float) -> None:
    requests = traffic.requests(20_000)
    with serving("--no-worker") as (server, port):
        send(port, requests, seconds=2, connections=512)
        cpu = Cpu(server.pid)
        full = send(port, requests, seconds=BURST_SECONDS, connections=512)
        cost = cpu.each_of(full.statuses[204])
        half = send(port, requests, seconds=BURST_SECONDS, connections=512, rate=full.rate / 2)
    print(f"Collector, one process: {full.describe(yardstick)} (target: 12 times)\n  {cost}")
    print(f"  at half that load: {half.describe(yardstick)} (target: p99 50 ms)")


if __name__ == "__main__":
    main()
