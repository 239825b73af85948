"""Opens real article pages with only the script tag added, and scores the body that was found."""

import gzip
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from app.articles.markup import parse_html, read_blocks
from tests.tracker import pages
from tests.tracker.site import wait_until

GOOD_F1 = 0.8


def load_pages(folder: Path) -> list[dict[str, str]]:
    with gzip.open(folder / "news_pages.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def publish(news: Any, html: str, server: str) -> str:
    """The page's URL. It names its publisher's servers, but may fetch only from `server`."""
    policy = f"default-src 'none'; script-src {server}; connect-src {server}; "
    headers = {"Content-Security-Policy": policy + "style-src 'unsafe-inline'"}
    url: str = news.add(
        f"/story/{len(news.files)}", html + pages.tag(origin=server), headers=headers
    )
    return url


def visit(reader: Any, news: Any, html: str) -> dict[str, Any]:
    """The first beacon of the page's view."""
    url = publish(news, html, news.origin)
    reader.page.goto(url)
    return wait_until(lambda: next((b for b in news.beacons if b["url"] == url), None))


def texts_seen(beacon: dict[str, Any], html: str) -> list[str]:
    """The beacon's paragraphs, with no text for those whose hash the server does not know."""
    blocks, _ = read_blocks(parse_html(html), None)
    texts = {f"{block.hash:08x}": block.text for block in blocks}
    return [texts.get(key, "") for key in re.findall(".{8}", beacon.get("hashes", ""))]


def word_f1(found: str, truth: str) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", text.lower())) for text in (found, truth))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())
