"""Simulated articles, and simulated readings of them for views to draw on."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from random import Random
from typing import Any

import numpy as np

from app.accounts.sites import Site
from app.articles.store import ArticleRecord, store_articles
from app.base.database import transaction
from app.collect.beacon import Beacon
from app.collect.readers import Device
from app.demo.newsroom import DAY
from app.demo.scrolling import Story, read_story
from app.pageviews.counting import trace_of
from models_core.reading import Traces, measure
from models_core.reading.totals import PARTS
from models_core.reading.traces import IMAGE, VIDEO

TEXTS = 200
"""Story n has the layout of text n % TEXTS."""
READINGS_OF_A_TEXT = 200
BEHAVIOURS = ("reading_speed", "direction_changes", "intervals")


@dataclass(frozen=True)
class Readings:
    """Text after text."""

    traces: list[bytes]
    facts: dict[str, Any]
    """The columns of the facts that follow from a trace."""
    behaviours: dict[str, Any]
    """Those that only a view's row has."""

    @classmethod
    def of(cls, site: Site, stories: list[Story]) -> "Readings":
        random = Random(2)
        packed = [
            trace_of(Beacon.model_construct(**read_story(random, story, device)))
            for story in stories[:TEXTS]
            for device in random.choices(list(Device), k=READINGS_OF_A_TEXT)
        ]
        traces = Traces.unpack(packed)
        measures = measure(traces, site.thresholds)
        facts = {
            "level": measures.level,
            "finished": measures.finished,
            "dwell_ms": measures.dwell_ms,
            "engaged_ms": measures.engaged_ms,
            **dict(zip(("header_ms", "body_ms", "comments_ms"), measures.region_ms.T, strict=True)),
            "read_share": measures.read_share * PARTS,
            "reading_ratio": measures.reading_ratio * PARTS,
            "interactions": traces.interactions,
        }
        return cls(
            packed,
            {name: column.astype(np.int32) for name, column in facts.items()},
            {name: getattr(measures, name) for name in BEHAVIOURS},
        )


def add_stories(site: Site, random: Random, count: int, days: int) -> tuple[list[Story], list[int]]:
    """Stories published evenly over the days up to now, and their keys."""
    start = time.time() - (days + 1) * DAY
    texts = [_text(random) for _ in range(TEXTS)]
    stories = [
        replace(
            texts[number % TEXTS],
            id=f"story-{number}",
            url=f"https://{site.domain}/story-{number}",
            title=f"Simulated story {number}",
            published_at=start + (days + 1) * DAY * number / count,
            popularity=random.lognormvariate(0, 1.4),
        )
        for number in range(count)
    ]
    records = (
        ArticleRecord(
            id=story.id,
            url=story.url,
            title=story.title,
            published=datetime.fromtimestamp(story.published_at, UTC),
            authors=[f"Author {random.randrange(200)}" for _ in range(random.choice((1, 1, 2)))],
            section=f"Section {int(random.expovariate(0.25))}",
            tags=[f"tag {int(random.paretovariate(0.4)) % 5000}" for _ in range(3)],
        )
        for story in stories
    )
    with transaction() as conn:
        return stories, store_articles(conn, site, records)


def _text(random: Random) -> Story:
    paragraphs = max(4, int(random.lognormvariate(2.7, 0.55)))
    return Story(
        url="",
        title="",
        published_at=0,
        letters=[random.randint(60, 380) for _ in range(paragraphs)],
        hashes=random.randbytes(4 * paragraphs).hex(),
        appeal=random.gauss(0, 0.5),
        opens_with=random.choice((None, None, IMAGE, IMAGE, IMAGE, VIDEO)),
        has_comments=random.random() < 0.6,
        dull_paragraph=random.randrange(paragraphs),
    )
