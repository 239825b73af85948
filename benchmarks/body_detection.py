"""How often the tracker finds an article's body unaided, beside trafilatura on the server.

Needs Chromium, and news_pages.jsonl.gz in READGAUGE_TEST_DATA. The even pages served to develop
the detection, so the odd ones are reported apart.
"""

import os
import statistics
from contextlib import closing
from pathlib import Path

import trafilatura

from tests.tracker.reader import Reader, launch_chromium
from tests.tracker.real_pages import GOOD_F1, load_pages, texts_seen, visit, word_f1
from tests.tracker.site import Site


def run_tracker(pages: list[dict[str, str]]) -> list[str]:
    with launch_chromium() as browser, closing(Site()) as news:
        reader = Reader(browser, fake_clock=False)
        htmls = (page["html"] for page in pages)
        return [" ".join(texts_seen(visit(reader, news, html), html)) for html in htmls]


def run_trafilatura(pages: list[dict[str, str]]) -> list[str]:
    return [trafilatura.extract(page["html"], include_comments=False) or "" for page in pages]


def report(name: str, texts: list[str], pages: list[dict[str, str]]) -> None:
    f1s = [word_f1(text, page["body_text"]) for text, page in zip(texts, pages, strict=True)]
    for part, scores in ("even", f1s[::2]), ("odd", f1s[1::2]), ("all", f1s):
        print(
            f"{name:12} {part:4}  F1 over {GOOD_F1}: {sum(f1 > GOOD_F1 for f1 in scores)}"
            f"/{len(scores)} (target: 90%)  mean F1 {statistics.mean(scores):.3f}",
            flush=True,
        )


if __name__ == "__main__":
    real_pages = load_pages(Path(os.environ["READGAUGE_TEST_DATA"]))
    report("rg.js", run_tracker(real_pages), real_pages)
    report("trafilatura", run_trafilatura(real_pages), real_pages)
