"""What the tracker costs a page: bytes, main-thread time, long tasks, layouts and layout shift.

Needs Chromium, and news_pages.jsonl.gz in READGAUGE_TEST_DATA. Those pages have no scripts of their
own, so every script in Chromium's trace is ours. Times are the main thread's CPU time.
"""

import gzip
import json
import os
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser

from tests.tracker.pages import document, story
from tests.tracker.reader import Reader, launch_chromium
from tests.tracker.real_pages import load_pages, visit
from tests.tracker.site import STATIC, Site

LONG_TASK_MS = 50
READING_SECONDS = 15
WATCH_SHIFTS = """
window.shift = 0;
new PerformanceObserver(list => list.getEntries().forEach(entry => shift += entry.value))
  .observe({type: "layout-shift"})"""

Event = dict[str, Any]


@dataclass
class Cost:
    calls_ms: list[float] = field(default_factory=list)
    """Each call into the tracker, with any layout that it forced."""
    forced_ms: list[float] = field(default_factory=list)


def outermost(events: list[Event]) -> Iterator[Event]:
    ends: dict[int, float] = {}
    for event in sorted(events, key=lambda event: event["ts"]):
        if event["ts"] >= ends.get(event["pid"], 0):
            ends[event["pid"]] = event["ts"] + event["dur"]
            yield event


def is_inside(event: Event, call: Event) -> bool:
    return bool(event["pid"] == call["pid"] and 0 <= event["ts"] - call["ts"] < call["dur"])


@contextmanager
def traced(browser: Browser) -> Iterator[Cost]:
    cost = Cost()
    browser.start_tracing(categories=["devtools.timeline"])
    yield cost
    events = [each for each in json.loads(browser.stop_tracing())["traceEvents"] if "tdur" in each]
    calls = list(
        outermost([each for each in events if "/rg" in each["args"].get("data", {}).get("url", "")])
    )
    cost.calls_ms = [call["tdur"] / 1000 for call in calls]
    cost.forced_ms = [
        event["tdur"] / 1000
        for event in events
        if event["name"] in ("Layout", "UpdateLayoutTree")
        and any(is_inside(event, call) for call in calls)
    ]


def gzipped_bytes(paths: list[str]) -> int:
    scripts = (STATIC / path[1:] for path in paths if path.startswith("/rg"))
    return sum(len(gzip.compress(script.read_bytes(), 6)) for script in scripts)


def start_up(browser: Browser, news: Site, html: str) -> tuple[Cost, int]:
    """From loading to the first beacon, in a browser that has never seen the script."""
    news.requests.clear()
    with closing(Reader(browser, fake_clock=False)) as reader, traced(browser) as cost:
        visit(reader, news, html)
    return cost, gzipped_bytes(news.requests)


def report_start_up(name: str, costs: list[Cost]) -> None:
    own = [sum(cost.calls_ms) - sum(cost.forced_ms) for cost in costs]
    longest = [max(cost.calls_ms) for cost in costs]
    print(
        f"Start on {name}: median {statistics.median(own):.0f} ms, most {max(own):.0f} ms. "
        "Longest call, with the page's first layout where we bring that forward: "
        f"median {statistics.median(longest):.0f} ms, most {max(longest):.0f} ms; "
        f"{sum(ms > LONG_TASK_MS for ms in longest)} over {LONG_TASK_MS} ms (target: none)"
    )


def report_reading(browser: Browser, news: Site, html: str) -> None:
    """A reader turns the wheel for half a second in every three, and moves the pointer."""
    with closing(Reader(browser, fake_clock=False)) as reader:
        visit(reader, news, html)
        reader.page.evaluate(WATCH_SHIFTS)
        with traced(browser) as cost:
            started = time.monotonic()
            while (seconds := time.monotonic() - started) < READING_SECONDS:
                if seconds % 3 < 0.5:
                    reader.page.mouse.wheel(0, 20)
                else:
                    reader.move_pointer()
                time.sleep(0.03)
        shift = reader.page.evaluate("shift")
    print(
        f"Reading: {sum(cost.calls_ms) * 60 / seconds:.0f} ms a minute, "
        f"longest call {max(cost.calls_ms):.1f} ms (target: under {LONG_TASK_MS}), "
        f"{len(cost.forced_ms)} forced layouts and a layout shift of {shift} (targets: 0)"
    )


def main() -> None:
    pages = load_pages(Path(os.environ["READGAUGE_TEST_DATA"]))
    by_size = sorted((page["html"] for page in pages), key=len)
    sample = by_size[::-12]
    print(f"rg.js: {gzipped_bytes(['/rg.js']):,} B gzipped (target: at most 6,000)")
    with launch_chromium() as browser, closing(Site()) as news:
        costs, sizes = zip(*(start_up(browser, news, html) for html in sample), strict=True)
        print(f"With extras: median {statistics.median(sizes):,.0f} B, most {max(sizes):,} B")
        report_start_up(f"{len(sample)} real pages", list(costs))
        for count in (500, 3000):
            cost, _ = start_up(browser, news, document(story(count=count, markup=False), script=""))
            report_start_up(f"a simulated page of {count:,} paragraphs", [cost])
        report_reading(browser, news, by_size[len(by_size) // 2])


if __name__ == "__main__":
    main()
