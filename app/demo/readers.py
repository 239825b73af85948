"""Simulated readers: who comes, from where, and how they move down a page."""

import json
import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from random import Random
from typing import Any, TypeVar

from app.accounts.sites import Site
from app.collect.beacon import Beacon
from app.collect.inbox import inbox_row
from app.collect.readers import Device
from app.demo.scrolling import Story, read_story

Choice = TypeVar("Choice")

HOUR = 3600
TRAFFIC_BY_HOUR = (3, 2, 1, 1, 1, 2, 5, 9, 10, 9, 8, 8, 10, 9, 8, 7, 8, 9, 9, 10, 10, 9, 7, 5)
TRAFFIC_BY_WEEKDAY = (11, 12, 11, 10, 9, 7, 8)
DEVICES = {Device.MOBILE: 60, Device.DESKTOP: 33, Device.TABLET: 7}
COUNTRIES = {"GB": 52, "US": 20, "IE": 7, "DE": 5, "IN": 5, "CA": 4, "AU": 4, "FR": 2, None: 1}
SEGMENTS = {(): 70, ("registered",): 18, ("registered", "subscriber"): 12}
STARTS_AT_HOME = 0.15
FRONT_PAGE_TEASERS = 12


@dataclass(frozen=True)
class Origin:
    referrer: str = ""
    query: str = ""
    patience: float = 0.0
    """Added to a story's appeal."""


ORIGINS = {
    Origin(patience=0.2): 18,
    Origin("https://www.google.com/"): 30,
    Origin("https://duckduckgo.com/"): 3,
    Origin("https://www.bing.com/"): 3,
    Origin("https://news.google.com/", patience=-0.3): 12,
    Origin("https://facebook.com/", patience=-0.8): 11,
    Origin("https://facebook.com/", "?utm_campaign=spring-offer", -1.0): 2,
    Origin("https://www.reddit.com/", patience=-0.5): 5,
    Origin("https://bsky.app/", patience=-0.4): 4,
    Origin("https://chatgpt.com/", patience=-0.1): 2,
    Origin("https://forum.example/"): 2,
    Origin("", "?utm_medium=email&utm_campaign=morning-briefing", 0.7): 6,
    Origin("", "?utm_medium=email&utm_campaign=weekend-reads", 0.9): 2,
}


@dataclass(frozen=True)
class SimulatedView:
    beacon: dict[str, Any]
    """The view's last beacon."""
    story: Story | None
    """None for the home page."""
    started_at: float
    reader: int
    device: Device
    country: str | None

    @property
    def seconds(self) -> float:
        return sum(self.beacon["stops"][2::4]) / 1000

    def inbox_row(self, site: Site, received_at: float | None = None) -> bytes:
        body = json.dumps(self.beacon, separators=(",", ":")).encode()
        beacon = Beacon.model_validate_json(body)
        moment = received_at or self.started_at
        return inbox_row(site.id, beacon, body, moment, self.reader, self.device, self.country)


def simulate_views(
    random: Random, site: Site, stories: Sequence[Story], start: float, end: float, count: int
) -> Iterator[SimulatedView]:
    """About `count` views between two Unix times, hour by hour. Fresh stories draw the most."""
    stories = sorted(stories, key=lambda story: story.published_at)
    published = [story.published_at for story in stories]
    hours = range(int(start), int(end), HOUR)
    traffic = [_traffic(datetime.fromtimestamp(hour, site.zone)) for hour in hours]
    total = sum(traffic)
    made = 0
    for hour, due in zip(hours, accumulate(traffic), strict=True):
        available = stories[: bisect_right(published, hour)]
        pull = list(accumulate(_pull(story, hour) for story in available))
        while available and made < count * due / total:
            moment = random.uniform(hour, min(hour + HOUR, end))
            choices = random.choices(available, cum_weights=pull, k=4)
            front_page = available[: -FRONT_PAGE_TEASERS - 1 : -1]
            for view in _visit(random, site, list(dict.fromkeys(choices)), front_page, moment):
                if view.started_at < end:
                    made += 1
                    yield view


def _traffic(hour: datetime) -> int:
    return TRAFFIC_BY_HOUR[hour.hour] * TRAFFIC_BY_WEEKDAY[hour.weekday()]


def _pull(story: Story, now: float) -> float:
    return story.popularity * (1 + (now - story.published_at) / (12 * HOUR)) ** -1.6


def _visit(
    random: Random, site: Site, stories: list[Story], front_page: list[Story], moment: float
) -> Iterator[SimulatedView]:
    """One reader, who goes from story to story for as long as they like what they read."""
    reader, device = random.getrandbits(63), _pick(random, DEVICES)
    country, segments = _pick(random, COUNTRIES), _pick(random, SEGMENTS)
    origin = _pick(random, ORIGINS)
    patience = 0.3 * len(segments) + (0 if device is Device.MOBILE else 0.25)

    def view(story: Story | None, url: str, fields: dict[str, Any]) -> SimulatedView:
        beacon = {
            "v": 1,
            "view": f"{random.getrandbits(128):032x}",
            "seq": 1,
            "end": 1,
            "site": site.domain,
            "url": url + origin.query,
            "ref": origin.referrer,
            "segments": segments,
        }
        return SimulatedView(beacon | fields, story, moment, reader, device, country)

    if random.random() < STARTS_AT_HOME:
        home, browsing_ms = f"https://{site.domain}/", random.randint(2000, 30_000)
        chosen, teasers = _browse(random, front_page)
        stops = [0, 700, browsing_ms, 0]
        yield view(None, home, {"kind": "page", "stops": stops, "teasers": teasers})
        stories = [chosen, *(story for story in stories if story is not chosen)]
        moment += browsing_ms / 1000
        origin = Origin(home, patience=0.4)
    for story in stories:
        is_locked = story.for_subscribers and "subscriber" not in segments
        reading = read_story(random, story, device, patience + origin.patience, is_locked)
        yield (read := view(story, story.url, reading))
        if random.random() > 0.05 * math.log1p(read.seconds):
            return
        moment += read.seconds
        origin = Origin(story.url, patience=0.4)


def _browse(random: Random, front_page: list[Story]) -> tuple[Story, list[Any]]:
    """The story that a reader clicks, and the teasers that they saw."""
    seen = front_page[: random.randint(4, FRONT_PAGE_TEASERS)]
    pulls = [story.popularity / math.sqrt(place) for place, story in enumerate(seen, 1)]
    [chosen] = random.choices(seen, pulls)
    return chosen, [
        (story.url, place, _teaser_ms(random), story is chosen)
        for place, story in enumerate(seen, 1)
    ]


def _teaser_ms(random: Random) -> int:
    return 1000 + int(random.expovariate(1 / 2500))


def _pick(random: Random, weights: dict[Choice, int]) -> Choice:
    return random.choices(list(weights), list(weights.values()))[0]
