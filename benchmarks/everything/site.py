"""The simulated site: files for the five imports, and views written past the collector."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from app.accounts.sites import Site
from app.articles.document import parse_draft
from app.base.database import transaction
from app.demo.scrolling import Story
from benchmarks.quality_site import add_signals
from benchmarks.reports_facts import add_facts
from benchmarks.reports_site import TEXTS, add_stories
from tests.app.quality.study import simulated_study
from tests.models_core.engagement.simulated import SUBJECTS, write

DAYS = 30
LETTERS_OF_A_WORD = 8
LINKS = 5
WATCHED = "story-0"
"""It has a hundredth of every day's views."""
READER = "subscriber-1"

_ANSWERS = """UPDATE views SET reader_id = 'subscriber-' || reader %% 1000 / 100,
                  answers = jsonb_build_object(
                      'after_read', ceil(least(dwell_ms / 40000 + random() * 3, 5)),
                      'perceived_quality', ceil(random() * 5))
              WHERE site_id = %s AND reader %% 100 = 0"""


@dataclass(frozen=True)
class Size:
    views: int
    articles: int


SIZES = {"usual": Size(100_000, 1000), "tenfold": Size(1_000_000, 10_000)}


def fill(site: Site, size: Size, folder: Path) -> None:
    """The texts are not stored yet: they are in `folder`, with a file for each kind of import."""
    random = np.random.default_rng(1)
    stories, keys = add_stories(site, Random(1), size.articles, DAYS)
    targets = random.integers(size.articles, size=(size.articles, LINKS))
    bodies = [body(number, story.letters, targets[number]) for number, story in enumerate(stories)]
    stories[:TEXTS] = map(_as_written, stories[:TEXTS], bodies)
    add_facts(site, stories, keys, size.views, DAYS, DAYS, watched=[0])
    with transaction() as conn:
        conn.execute(_ANSWERS, [site.id])
    add_signals(site, keys, DAYS)

    def save(kind: str, rows_of: Callable[[int], Iterable[dict[str, Any]]]) -> None:
        rows = (row for number in range(size.articles) for row in rows_of(number))
        (folder / kind).write_text("\n".join(map(json.dumps, rows)))

    def history(number: int) -> list[dict[str, Any]]:
        read_rate = 0.45 + 0.2 * SUBJECTS[_subject(number)] + random.uniform(-0.1, 0.1)
        return [{"article": stories[number].id, "views": 200, "read_rate": read_rate}]

    def clicks(number: int) -> Iterable[dict[str, Any]]:
        for place, target in enumerate(targets[number], 1):
            count = int(random.poisson(20 * stories[target].popularity / place))
            yield {"source": stories[number].id, "target": stories[target].id, "clicks": count}

    save("articles", lambda n: [{"id": stories[n].id, "url": stories[n].url, "html": bodies[n]}])
    save("history", history)
    save("labels", lambda n: [{"article": stories[n].id, "quality": "high" if n % 3 else "low"}])
    save("link-clicks", clicks)
    study = simulated_study(readers=size.articles // 10, articles=40)
    study.article = study.article.str.replace("s", "story-")
    study.to_csv(folder / "readings", index=False)


def body(number: int, letters: list[int], targets: Iterable[int]) -> str:
    """Paragraphs of about so many letters, of which the first ones link to other stories."""
    random = np.random.default_rng(number)
    texts = [write(_subject(number), count // LETTERS_OF_A_WORD, random) for count in letters]
    for place, target in enumerate(targets):
        texts[place % len(texts)] += f' <a href="/story-{target}">story {target}</a>'
    return "".join(f"<p>{text}</p>" for text in texts)


def _subject(number: int) -> str:
    return list(SUBJECTS)[number % len(SUBJECTS)]


def _as_written(story: Story, html: str) -> Story:
    document = parse_draft(html=html)
    letters = [block.letters for block in document.blocks]
    return replace(story, letters=letters, hashes=document.hashes.hex())


DRAFT = {"title": "A draft", "html": body(1, [400] * 20, range(10))}
