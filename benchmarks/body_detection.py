"""How often the tracker finds an article's body unaided, beside trafilatura on the server.

Needs Chromium, and news_pages.jsonl.gz in READGAUGE_TEST_DATA. The even pages served to develop
the detection, so the odd ones are reported apart.
"""

import os
import statistics
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import trafilatura

from tests.tracker.reader import Reader, launch_chromium
from tests.tracker.real_pages import GOOD_F1, load_pages, text_seen, visit, word_f1
from tests.tracker.site import Site


class Result(NamedTuple):
    f1: float
    cpu_ms: float


def run_tracker(pages: list[dict[str, str]]) -> list[Result]:
    """The time is that of all the tracker's scripts, from loading to the first beacon."""
    results = []
    with launch_chromium() as browser, closing(Site()) as news:
        for page in pages:
            with closing(Reader(browser, fake_clock=False)) as reader:
                devtools = reader.context.new_cdp_session(reader.page)
                devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
                beacon = visit(reader, news, page["html"])
                metrics = devtools.send("Performance.getMetrics")["metrics"]
            seconds = next(each["value"] for each in metrics if each["name"] == "ScriptDuration")
            f1 = word_f1(text_seen(beacon, page["html"]), page["body_text"])
            results.append(Result(f1, seconds * 1000))
    return results


def run_trafilatura(page: dict[str, str]) -> Result:
    started = time.process_time()
    text = trafilatura.extract(page["html"], include_comments=False) or ""
    cpu_ms = (time.process_time() - started) * 1000
    return Result(word_f1(text, page["body_text"]), cpu_ms)


def report(name: str, results: list[Result]) -> None:
    for part, rows in ("even", results[::2]), ("odd", results[1::2]), ("all", results):
        scores, times = zip(*rows, strict=True)
        print(
            f"{name:12} {part:4}  F1 over {GOOD_F1}: {sum(f1 > GOOD_F1 for f1 in scores)}"
            f"/{len(rows)}  mean F1 {statistics.mean(scores):.3f}  "
            f"CPU median {statistics.median(times):.1f} ms, most {max(times):.1f} ms"
        )


if __name__ == "__main__":
    real_pages = load_pages(Path(os.environ["READGAUGE_TEST_DATA"]))
    report("rg.js", run_tracker(real_pages))
    report("trafilatura", [run_trafilatura(page) for page in real_pages])
