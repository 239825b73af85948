"""The tracker and the server must cut and hash a text alike."""

import json
import random
import re
from pathlib import Path

from app.articles.markup import parse_html, read_blocks
from tests.tracker import pages
from tests.tracker.real_pages import visit

VECTORS = json.loads((Path(__file__).parents[1] / "vectors" / "paragraphs.json").read_bytes())
WORDS = [
    "Quay",
    "ﬁ²",
    "e\u0301",
    "港口",
    "हिन्दी",
    "\U0001d400",
    "…",
    " ",
    "&nbsp;",
    "<br>",
    "<br> <br>",
]
TAGS = ["div", "blockquote", "span", "em", "button", "x-note", "template"]


def blocks_in_browser(reader, news, html):
    beacon = visit(reader, news, pages.document(f"<main data-rg-body>{html}</main>", script=""))
    hashes = re.findall(".{8}", beacon.get("hashes", ""))
    return list(zip(beacon.get("paragraphs", [])[2::3], hashes, strict=True))


def test_shared_vectors(new_reader, news):
    reader = new_reader(fake_clock=False)
    for vector in VECTORS:
        expected = [(block["letters"], block["hash"]) for block in vector["blocks"]]
        assert blocks_in_browser(reader, news, vector["html"]) == expected, vector["html"]


def random_markup(rng, tags):
    if not tags or rng.random() < 0.5:
        return rng.choice(WORDS)
    tag = rng.choice(tags)
    inside = "".join(random_markup(rng, [t for t in tags if t != tag]) for _ in range(3))
    return f"<{tag}>{inside}</{tag}>"


def test_random_markup_gives_the_servers_blocks(new_reader, news):
    reader = new_reader(fake_clock=False)
    for seed in range(10):
        rng = random.Random(seed)
        html = "".join(random_markup(rng, TAGS) for _ in range(20))
        blocks, _ = read_blocks(parse_html(html), None)
        expected = [(block.letters, f"{block.hash:08x}") for block in blocks]
        assert blocks_in_browser(reader, news, html) == expected, seed
