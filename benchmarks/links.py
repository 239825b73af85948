"""Measures link ranking through the command line and REST, in a throw-away installation.

    python -m benchmarks.links wiki [--fold 0]    needs the public data in READGAUGE_TEST_DATA
    python -m benchmarks.links simulated

`wiki` withholds the clicks of a fifth of the source pages, trains, and scores what is served for
those. `simulated` compares rankings with the known interest of simulated readers.
"""

import argparse
import csv
import gzip
import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np
from scipy.stats import spearmanr

from app.accounts.sites import get_site
from app.articles.store import store_articles
from app.base.database import transaction
from app.links.training import train_links
from benchmarks.commands import run_command
from benchmarks.links_site import simulate_beacons, simulate_stories
from benchmarks.load.installation import installation, readgauge, serving
from benchmarks.load.traffic import DOMAIN
from models_core.links.metrics import ndcg
from tests.beacons import count

ROUNDS = 15
LINKS = 200


def run(*arguments: object) -> tuple[float, float]:
    cost = run_command(readgauge(*arguments, "--site", DOMAIN))
    print(f"{arguments[0]} {arguments[1]:14} {cost}")
    return cost.seconds, cost.megabytes


def time_route(name: str, request: Callable[[], Any]) -> None:
    took = [1000 * request().raise_for_status().elapsed.total_seconds() for _ in range(ROUNDS)]
    print(f"{name:58} {np.median(took):4.0f} ms (target 50)")


def wiki(client: httpx.Client, data: Path, fold: int) -> None:
    clicks: dict[str, dict[str, int]] = defaultdict(dict)
    with (data / "wiki_clicks.csv").open() as file:
        for row in csv.DictReader(file):
            clicks[row["source"]][row["target"]] = int(row["clicks"])
    withheld = {source: clicks.pop(source) for source in list(clicks)[fold::5]}
    with TemporaryDirectory() as folder:
        rows = (f"{s},{target},{n}\n" for s in clicks for target, n in clicks[s].items())
        (log := Path(folder, "clicks.csv")).write_text("source,target,clicks\n" + "".join(rows))
        seconds, megabytes = zip(
            run("import", "articles", data / "wiki_pages.jsonl.gz"),
            run("import", "link-clicks", log),
            run("train", "links"),
            strict=True,
        )
    print(f"Together {sum(seconds):.0f} s (target 180), {max(megabytes):.0f} MB (target 2,000)")

    print(client.get("/models").json()["models"][0]["scores"])

    with gzip.open(data / "wiki_pages.jsonl.gz", "rt") as file:
        page = min(map(json.loads, file), key=lambda page: abs(page["html"].count("<a ") - LINKS))
    size = f"{page['html'].count('<a ')} links, {len(page['html']) / 1000:.0f} kB"
    draft = {"title": page["title"], "url": page["url"], "html": page["html"]}
    bare = draft | {"html": re.sub(r"</?a\b[^>]*>", "", page["html"])}
    time_route(f"GET links, {size}", lambda: client.get(f"/articles/{page['id']}/links"))
    time_route(f"POST /predict/links, {size}", lambda: client.post("/predict/links", json=draft))
    time_route("The same without its links", lambda: client.post("/predict/links", json=bare))

    scores = []
    for source, own in withheld.items():
        if sum(own.values()) >= 10:
            links = client.get(f"/articles/{source}/links").raise_for_status().json()["links"]
            gains = np.array([own.get(link["target"], 0) for link in links])
            scores.append(ndcg(-np.arange(len(links), dtype=float), gains))
    first, *_, tenth = np.mean(scores, axis=0)
    print(f"{len(scores)} withheld pages: nDCG@1 {first:.3f} (target 0.66), @10 {tenth:.3f} (0.76)")


def simulated(client: httpx.Client) -> None:
    stories, random = simulate_stories(DOMAIN, 150), np.random.default_rng(0)
    read, unread = stories[:120], stories[120:]
    with transaction() as conn:
        site = get_site(conn, DOMAIN)
        store_articles(conn, site, [story.record for story in stories])
    count(site, *(view for story in read for view in simulate_beacons(DOMAIN, story, 300, random)))
    start = time.perf_counter()
    with transaction() as conn:
        train_links(conn, site)
    print(f"Training on {len(stories)} articles: {time.perf_counter() - start:.1f} s (target 5)")

    print(f"{'Against the true interest':36} Spearman  nDCG@1  nDCG@5")
    for name, chosen, field in (
        ("300 views, raw clicks", read, "clicks"),
        ("300 views, clicks per view that saw", read, "click_rate"),
        ("300 views, score", read, "score"),
        ("No views, score", unread, "score"),
    ):
        rows = []
        for story in chosen:
            links = client.get(f"/articles/{story.record.id}/links").json()["links"]
            values = np.array([x[field] or 0 for x in sorted(links, key=lambda x: x["paragraph"])])
            rows.append([spearmanr(values, story.interest)[0], *ndcg(values, story.interest)[::2]])
        print(f"{name:36}", *(f"{value:7.2f}" for value in np.mean(rows, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("site", choices=["wiki", "simulated"])
    parser.add_argument("--fold", type=int, choices=range(5), default=0)
    options = parser.parse_args()
    data = os.environ.get("READGAUGE_TEST_DATA")
    if options.site == "wiki" and not data:
        parser.error("set READGAUGE_TEST_DATA to the folder of the public data sets")
    with (
        installation() as token,
        serving("--no-worker") as (_, port),
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
        ) as client,
    ):
        if options.site == "wiki":
            wiki(client, Path(str(data)), options.fold)
        else:
            simulated(client)


if __name__ == "__main__":
    main()
