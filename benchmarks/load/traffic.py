"""Endless beacons of many different views, as whole HTTP requests."""

import json
import os
from collections import deque
from collections.abc import Iterator
from itertools import accumulate, count, pairwise
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from app.collect.beacon import parse_beacon
from app.collect.inbox import inbox_row
from app.collect.readers import Device
from app.demo.readers import ORIGINS
from app.demo.scrolling import INPUT_GAP_MS, Story, StoryLink, read_story

DOMAIN = "news.example"
HEARTBEAT_MS = 15_000
INTERNAL_SHARE = 0.2
# Of heartbeats: the reader looks at another tab, so that the view ends and later resumes.
AWAY_SHARE = 0.01
AGENTS = {
    Device.DESKTOP: "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36",
    Device.MOBILE: "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/{}.0.0.0 Mobile Safari/537.36",
}


class Request(NamedTuple):
    view: bytes
    seq: int
    is_last: bool
    data: bytes

    def inbox_row(
        self, site_id: int, at: float, reader: int | None, device: Device, country: str | None
    ) -> bytes:
        body = self.data.partition(b"\r\n\r\n")[2]
        return inbox_row(site_id, parse_beacon(body), body, at, reader, device, country)


class Traffic:
    """Simulated articles and a front page. Articles get the stops of real traces, if at hand."""

    def __init__(
        self,
        *,
        articles: int,
        readings: int,
        hot_share: float = 0,
        front_share: float = 0.1,
        seed: int = 0,
    ) -> None:
        self._random = random = Random(seed)
        real = _real_traces()
        stories = [_story(random, number, articles) for number in range(articles)]
        zipf = list(accumulate(1 / rank for rank in range(1, articles + 1)))
        self._readings = []
        for story in random.choices(stories, cum_weights=zipf, k=readings):
            device = random.choice(list(AGENTS))
            is_hot = random.random() < hot_share
            if not is_hot and random.random() < front_share:
                last = _front_page(random, stories)
            else:
                last = _reading(random, stories[0] if is_hot else story, device, real)
                if random.random() < INTERNAL_SHARE:
                    last["ref"] = random.choices(stories, cum_weights=zipf)[0].url
            agent = AGENTS[device].format(random.randint(100, 150))
            self._readings.append([_template(beacon, agent) for beacon in _beacons(random, last)])

    @property
    def beacons_per_view(self) -> float:
        return sum(map(len, self._readings)) / len(self._readings)

    def requests(self, open_views: int) -> Iterator[Request]:
        """The views take turns, and each that ends makes room for a new one.

        They grow to `open_views` at the pace at which views end, so that the mix of first beacons,
        heartbeats and last ones is much the same from the start.
        """
        turns: deque[Iterator[Request]] = deque()
        pace = round(self.beacons_per_view)
        for sent in count():
            if len(turns) < open_views and sent % pace == 0:
                turns.append(self._view())
            view = turns.popleft()
            if (request := next(view, None)) is None:
                request = next(view := self._view())
            turns.append(view)
            yield request

    def last_beacons(self) -> Iterator[Request]:
        while True:
            yield from deque(self._view(), maxlen=1)

    def _view(self) -> Iterator[Request]:
        random = self._random
        view = b"%032x" % random.getrandbits(128)
        # Only a header: it makes each view another reader.
        address = b"81.%d.%d.%d" % tuple(random.randbytes(3))
        reading = random.choice(self._readings)
        for seq, template in enumerate(reading):
            yield Request(view, seq, seq == len(reading) - 1, template % (address, view))


def _url(number: int) -> str:
    return f"https://{DOMAIN}/world/2026/a-simulated-story-with-a-slug-{number}"


def _story(random: Random, number: int, articles: int) -> Story:
    letters = [random.randint(80, 400) for _ in range(random.randint(8, 32))]
    title = f"Simulated story {number}, under a headline of the usual length"
    hashes = random.randbytes(4 * len(letters)).hex()
    links = tuple(StoryLink(place, _url(random.randrange(articles)), 0.02) for place in (1, 3, 6))
    return Story(_url(number), title, letters, hashes, 0, opens_with=0, links=links)


def _reading(
    random: Random, story: Story, device: Device, real: list[dict[str, Any]]
) -> dict[str, Any]:
    last = read_story(random, story, device)
    if real:
        last |= _real_stops(random.choice(real), sum(last["body"]))
    origin = random.choice(list(ORIGINS))
    return last | {"url": story.url + origin.query, "canonical": story.url, "ref": origin.referrer}


def _front_page(random: Random, stories: list[Story]) -> dict[str, Any]:
    shown = stories[: random.randint(5, 30)]
    clicked = random.choice(shown)
    return {
        "kind": "page",
        "url": f"https://{DOMAIN}/",
        "stops": [0, 800, random.randint(2000, 40_000), 0],
        "gaps": [],
        "teasers": [
            [urlsplit(story.url).path, place, random.randint(500, 6000), story is clicked]
            for place, story in enumerate(shown, 1)
        ],
    }


def _real_traces() -> list[dict[str, Any]]:
    if not (folder := os.environ.get("READGAUGE_TEST_DATA")):
        return []
    lines = Path(folder, "scroll_traces.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def _real_stops(trace: dict[str, Any], page_height: int) -> dict[str, list[int]]:
    scale = page_height / sum(trace["paragraphs"][-1])
    stops, gaps, clock = [], [], 0
    for top, ms in trace["stops"]:
        stops += [round(top * scale), trace["viewport_height"], ms, 0]
        gaps += [clock, ms] if ms > INPUT_GAP_MS else []
        clock += ms
    return {"stops": stops, "gaps": gaps}


def _beacons(random: Random, last: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """What the tracker sends on the way to `last`: one at first sight, then heartbeats."""
    ends = list(accumulate(last["stops"][2::4], initial=0))
    for seq, clock in enumerate([*range(0, ends[-1], HEARTBEAT_MS), ends[-1]]):
        stops: list[int] = []
        for index, (start, end) in enumerate(pairwise(ends)):
            if start < clock:
                stops += [*last["stops"][4 * index : 4 * index + 2], min(end, clock) - start, 0]
        begun = sum(start < clock for start in last["gaps"][::2])
        has_ended = clock == ends[-1] or random.random() < AWAY_SHARE
        so_far = {"stops": stops, "gaps": last["gaps"][: 2 * begun], "end": int(has_ended)}
        fields = {name: value for name, value in (last | so_far).items() if value}
        yield {"v": 1, "view": "V" * 32, "seq": seq, "site": DOMAIN} | fields


def _template(beacon: dict[str, Any], agent: str) -> bytes:
    body = json.dumps(beacon, separators=(",", ":"))
    head = (
        f"POST /collect HTTP/1.1\r\nHost: stats.example\r\nUser-Agent: {agent}\r\n"
        f"Accept: */*\r\nOrigin: https://{DOMAIN}\r\nContent-Type: text/plain;charset=UTF-8\r\n"
        f"X-Forwarded-For: %b\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return (head + body.replace("%", "%%").replace("V" * 32, "%b")).encode()
