"""A simulated site whose readers' interest in each link is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from app.articles.document import parse_draft
from app.articles.records import ArticleRecord

SUBJECTS = ("harbour", "school", "council", "football")
PARAGRAPHS = 12
PARAGRAPH_PX = 300
STAY = 0.72
"""The chance that a reader goes on to the next paragraph."""


@dataclass(frozen=True)
class Story:
    record: ArticleRecord
    name: str
    """Of the person whom its headline and the links to it name."""
    links: list[int]
    """The story that each paragraph links to."""
    interest: np.ndarray
    """The chance that a reader who sees each link clicks it."""


def simulate_stories(domain: str, count: int, seed: int = 0) -> list[Story]:
    """Some stories draw more than others, and a link within a subject draws three times as much."""
    random = np.random.default_rng(seed)
    appeal = random.lognormal(0, 0.7, count)
    names = [f"Given{number} Family{number}" for number in range(count)]
    stories = []
    for number, name in enumerate(names):
        subject = SUBJECTS[number % len(SUBJECTS)]
        links = random.choice(np.delete(np.arange(count), number), PARAGRAPHS, replace=False)
        html = "".join(
            f"<p>The {' '.join(f'{subject}{word}' for word in random.integers(60, size=12))} and "
            f'<a href="/news/story-{target}">{names[target]}</a> said so.</p>'
            for target in links
        )
        record = ArticleRecord(
            id=f"s{number}",
            url=f"https://{domain}/news/story-{number}",
            title=f"Why {name} left the {subject}",
            section=subject,
            html=html,
        )
        is_related = (links - number) % len(SUBJECTS) == 0
        interest = np.minimum(0.025 * appeal[links] * (1 + 2 * is_related), 0.6)
        stories.append(Story(record, name, links.tolist(), interest))
    return stories


def simulate_beacons(
    domain: str, story: Story, views: int, random: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """Readers go down a paragraph at a time, and click only what they have had on screen."""
    document = parse_draft(html=story.record.html)
    boxes = [
        number
        for index, block in enumerate(document.blocks)
        for number in (index * PARAGRAPH_PX, PARAGRAPH_PX, block.letters)
    ]
    for depth in np.minimum(random.geometric(1 - STAY, views), PARAGRAPHS).tolist():
        clicked = np.flatnonzero(random.random(depth) < story.interest[:depth])
        yield {
            "v": 1,
            "view": random.bytes(16).hex(),
            "seq": 1,
            "end": 1,
            "site": domain,
            "url": story.record.url,
            "kind": "article",
            "stops": [n for i in range(depth) for n in (i * PARAGRAPH_PX, PARAGRAPH_PX, 6000, 0)],
            "paragraphs": boxes,
            "hashes": document.hashes.hex(),
            "body": [0, PARAGRAPHS * PARAGRAPH_PX],
            "clicks": [f"https://{domain}/news/story-{story.links[index]}" for index in clicked],
        }
