"""One simulated reader on one page: the trace that the tracker would have sent."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

from app.collect.readers import Device
from models_core.reading.traces import IMAGE, VIDEO

# The screen's height, and the letters in a line.
SCREENS = {Device.DESKTOP: (800, 50), Device.MOBILE: (660, 28), Device.TABLET: (950, 48)}
LINE_PX, GAP_PX, HEADLINE_PX, MEDIA_PX, COMMENTS_PX = 36, 28, 260, 320, 1500
FREE_PARAGRAPHS = 2
INPUT_GAP_MS = 5000
ANSWERING_SHARE = 0.03


@dataclass(frozen=True)
class Layout:
    boxes: list[int]
    """Top, height and letters of each paragraph."""
    top: int
    bottom: int


class StoryLink(NamedTuple):
    paragraph: int
    url: str
    pull: float
    """The chance that a reader who sees it clicks it."""


@dataclass(frozen=True, eq=False)
class Story:
    url: str
    title: str
    letters: list[int]
    """Of each paragraph."""
    hashes: str
    """Eight hex digits for each paragraph."""
    published_at: float
    id: str = ""
    popularity: float = 1.0
    appeal: float = 0.0
    """How well it holds readers: from about -1.5 to 1.5."""
    opens_with: int | None = None
    """IMAGE or VIDEO."""
    has_comments: bool = True
    for_subscribers: bool = False
    dull_paragraph: int | None = None
    """Many leave here."""
    hard_paragraph: int | None = None
    """Many come back to this one."""
    links: tuple[StoryLink, ...] = ()

    @cached_property
    def layouts(self) -> dict[tuple[Device, bool], Layout]:
        """By device, and whether a paywall cuts the text."""
        return {
            (device, is_locked): self._lay_out(line, FREE_PARAGRAPHS if is_locked else None)
            for device, (_, line) in SCREENS.items()
            for is_locked in (False, True)
        }

    def _lay_out(self, line: int, shown: int | None) -> Layout:
        letters = self.letters[:shown]
        heights = [LINE_PX * math.ceil(count / line) for count in letters]
        top = HEADLINE_PX + (0 if self.opens_with is None else MEDIA_PX)
        tops = list(accumulate((height + GAP_PX for height in heights), initial=top))
        boxes = [number for box in zip(tops, heights, letters, strict=False) for number in box]
        return Layout(boxes, top, max(top, tops[-1] - GAP_PX))


def read_story(
    random: Random, story: Story, device: Device, patience: float = 0.0, is_locked: bool = False
) -> dict[str, Any]:
    """The beacon's keys for the page and what was done on it."""
    layout, screen = story.layouts[device, is_locked], SCREENS[device][0]
    interest = story.appeal + patience + random.gauss(0, 0.6)
    has_comments = story.has_comments and not is_locked
    if random.random() < _logistic(-1.3 - interest):
        stays, interactions = [(0, random.randint(800, 9000))], 0
    else:
        stays = _scroll_through(random, story, layout, screen, interest)
        has_finished = stays[-1][0] + screen >= layout.bottom
        interactions = 0
        if has_comments and random.random() < (0.3 if has_finished else 0.04):
            stays.append((layout.bottom + GAP_PX, _around(random, 18_000)))
            interactions = random.choice((0, 0, 0, 1, 3))
        if random.random() < 0.08:
            stays.append((0, _around(random, 2500)))
    stops, gaps, clock = [], [], 0
    for top, ms in stays:
        stops += [top, screen, ms, 0]
        gaps += [clock, ms] if ms > INPUT_GAP_MS else []
        clock += ms
    tops = layout.boxes[::3]
    furthest = max(top for top, _ in stays if top < layout.bottom) + screen
    seen = [link for link in story.links if link.paragraph < bisect_left(tops, furthest)]
    answers = len(stays) > 1 and random.random() < ANSWERING_SHARE
    return {
        "kind": "article",
        "id": story.id,
        "title": story.title,
        "paywall": int(is_locked),
        "stops": stops,
        "gaps": gaps,
        "paragraphs": layout.boxes,
        "hashes": story.hashes[: len(layout.boxes) // 3 * 8],
        "header": [0, layout.top],
        "body": [layout.top, layout.bottom - layout.top],
        "comments": [layout.bottom + GAP_PX, COMMENTS_PX] if has_comments else None,
        "media": [] if story.opens_with is None else [story.opens_with, HEADLINE_PX, MEDIA_PX],
        "interactions": interactions,
        "clicks": [link.url for link in seen if random.random() < link.pull][:3],
        "answers": _answers(random, story, interest) if answers else None,
    }


def _answers(random: Random, story: Story, interest: float) -> dict[str, int]:
    opinions = {
        "after_read": interest,
        "perceived_quality": story.appeal,
        "title_consistency": story.appeal + 0.4,
    }
    return {
        question: min(5, max(1, round(random.gauss(3.2 + opinion, 0.7))))
        for question, opinion in opinions.items()
    }


def _scroll_through(
    random: Random, story: Story, layout: Layout, screen: int, interest: float
) -> list[tuple[int, int]]:
    """Top and milliseconds of each stop."""
    skims = random.random() < _logistic(-1.5 - interest)
    pace_ms = _around(random, 2000 if skims else 11_000)
    chance_to_leave = _logistic(-2.6 - 0.8 * interest)
    dull, hard = (
        layout.boxes[3 * index] if index is not None and 3 * index < len(layout.boxes) else -1
        for index in (story.dull_paragraph, story.hard_paragraph)
    )
    media_ms = {IMAGE: 4000, VIDEO: 12_000, None: 0}[story.opens_with]
    stays, top = [(0, _around(random, 7000 + media_ms))], 0
    while top + screen < layout.bottom and random.random() > chance_to_leave:
        middle, step = top + screen // 2, int(screen * random.uniform(0.4, 0.8))
        passed = range(middle, middle + step)
        top += step
        stays.append((top, _around(random, pace_ms)))
        if dull in passed and random.random() < 0.35:
            break
        if hard + screen in passed and hard >= 0 and random.random() < 0.4:
            stays += [(max(0, hard - screen // 4), _around(random, 8000)), (top, 1500)]
    return stays


def _around(random: Random, ms: int) -> int:
    return 1 + int(ms * random.lognormvariate(0, 0.45))


def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))
