"""Imports simulated articles, trains on them, and predicts drafts, by the commands and over HTTP.

    python -m benchmarks.engagement [--articles 10000] [--words 600] [--evaluate]

It uses a throw-away installation.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import httpx
import numpy as np

from benchmarks.commands import run_command
from benchmarks.load.installation import installation, readgauge, serving
from benchmarks.load.traffic import DOMAIN
from tests.models_core.engagement.simulated import simulate, write

DRAFTS = 300
DRAFT_WORDS = 1000


def run(*arguments: str, target: str = "") -> None:
    cost = run_command(readgauge(*arguments, "--site", DOMAIN))
    print(f"{' '.join(arguments[:2])}: {cost}{target}", flush=True)


def milliseconds(client: httpx.Client, path: str, body: Any = None) -> float:
    start = time.perf_counter()
    client.request("POST" if body else "GET", path, json=body).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def time_routes(client: httpx.Client) -> None:
    rng = np.random.default_rng(1)
    texts = [write("travel", DRAFT_WORDS, rng) for _ in range(2 * DRAFTS)]
    print(
        f"The first prediction: {milliseconds(client, '/predict/engagement', {'text': 'a'}):.0f} ms"
    )
    pages = ["<p>" + text.replace("1 ", "1<p>", 30) for text in texts[DRAFTS:]]
    target = " (target: 20 ms)"
    for name, path, bodies in (
        (
            f"1,000 words of text{target}",
            "/predict/engagement",
            [{"text": t} for t in texts[:DRAFTS]],
        ),
        (f"1,000 words of HTML{target}", "/predict/engagement", [{"html": page} for page in pages]),
        ("An article's engagement", "/articles/s0-1/engagement", [None] * DRAFTS),
        ("The list of models, for the cost of any request", "/models", [None] * DRAFTS),
        ("Topics", "/topics", [None] * 20),
    ):
        median, slow = np.percentile([milliseconds(client, path, b) for b in bodies], [50, 95])
        print(f"{name}: median {median:.1f} ms, p95 {slow:.1f} ms", flush=True)


def print_coverage(client: httpx.Client, rows: list[dict[str, Any]]) -> None:
    hits = []
    for row in rows:
        reply = client.post("/predict/engagement", json=row).json()
        estimates = reply["levels"] | {name: reply[name] for name in ("dwell_seconds", "read_rate")}
        hits.append([e["interval"][0] <= row[n] <= e["interval"][1] for n, e in estimates.items()])
    shares = np.mean(hits, axis=0)
    print(
        f"Intervals cover {shares.min():.0%} to {shares.max():.0%} of new articles (target: 85-95%)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--words", type=int, default=600, help="the median length")
    parser.add_argument("--evaluate", action="store_true", help="also time the evaluation")
    options = parser.parse_args()
    with installation() as token, NamedTemporaryFile(suffix=".jsonl") as file:
        Path(file.name).write_text(
            "\n".join(map(json.dumps, simulate(options.articles, options.words)))
        )
        for kind in ("articles", "history"):
            run("import", kind, file.name)
        run("train", "engagement", target=" (target: 120 s for 10,000 articles)")
        if options.evaluate:
            run("evaluate", "engagement")
        headers = {"Authorization": f"Bearer {token}"}
        with (
            serving("--no-worker") as (_, port),
            httpx.Client(
                base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60
            ) as client,
        ):
            time_routes(client)
            print_coverage(client, simulate(2 * DRAFTS, options.words, seed=1))


if __name__ == "__main__":
    main()
