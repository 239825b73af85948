"""Times the import of articles, the reading of fetched pages, and the routes of articles.

python -m benchmarks.articles

It runs on a throw-away PostgreSQL with durable commits. The 10,000 articles are simulated. With
READGAUGE_TEST_DATA it also takes the encyclopedia and the news pages of that folder.
"""

import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import trafilatura

from app.articles.extraction import read_page
from benchmarks.load.installation import installation, readgauge, serving
from benchmarks.load.traffic import DOMAIN
from tests.tracker.real_pages import load_pages

IMPORTED = 10_000
PARAGRAPHS = 20


def main() -> None:
    real_data = os.environ.get("READGAUGE_TEST_DATA")
    with installation() as token, TemporaryDirectory() as folder:
        path = Path(folder, "articles.jsonl")
        path.write_text(simulated_articles())
        for occasion in ("new (target: under 30 s)", "again"):
            time_import(f"{IMPORTED:,} articles of 700 words in HTML, {occasion}", path)
        if real_data:
            time_import("the encyclopedia", Path(real_data, "wiki_pages.jsonl.gz"))
        time_routes(token)
    if real_data:
        time_pages(load_pages(Path(real_data)))


def simulated_articles() -> str:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(2, 8))) for _ in range(9000)]

    def row(number: int) -> str:
        texts = (" ".join(chance.choices(words, k=35)) for _ in range(PARAGRAPHS))
        html = "".join(
            f'<p>{text} <a href="/archive/{chance.randrange(IMPORTED)}">more</a>.</p>'
            if index % 4 == 0
            else f"<p>{text}.</p>"
            for index, text in enumerate(texts)
        )
        fields = {"id": f"cms-{number}", "url": f"https://{DOMAIN}/archive/{number}", "html": html}
        return json.dumps(fields | {"title": f"Story {number}", "published": "2026-05-01 09:30"})

    return "\n".join(map(row, range(IMPORTED)))


def time_import(name: str, path: Path) -> None:
    command = readgauge("import", "articles", path, "--site", DOMAIN)
    taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    print(f"import {name}: {taken:.1f} s", flush=True)


def time_routes(token: str) -> None:
    headers = {"Authorization": f"Bearer {token}"}
    with (
        serving("--no-worker") as (_, port),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60) as client,
    ):
        for method, path, body in [
            ("GET", "/articles", None),
            ("GET", "/articles?url=/archive/7", None),
            ("GET", "/articles?search=absent", None),
            ("GET", "/articles/cms-7", None),
            ("PUT", "/articles/cms-7", {"text": "A paragraph of some words.\n\n" * PARAGRAPHS}),
        ]:
            send = partial(client.request, method, path, json=body)
            send().raise_for_status()
            median = statistics.median(seconds(send) for _ in range(15))
            print(f"{method} {path}: {median * 1000:.1f} ms")


def time_pages(pages: list[dict[str, str]]) -> None:
    readers: dict[str, Callable[[str, str], object]] = {
        "Readgauge": read_page,
        "trafilatura alone": lambda html, url: trafilatura.extract(html, url, with_metadata=True),
    }
    for name, read in readers.items():
        median = statistics.median(seconds(partial(read, p["html"], p["url"])) for p in pages)
        print(f"text and metadata of a news page, {name}: {median * 1000:.1f} ms")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
