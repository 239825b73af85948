"""A seeded site with an eventful history, and a plain record of every view that it was sent."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from random import Random

from app.accounts.sites import SiteChange, add_site, change_site
from app.articles.catalogue import get_article
from app.articles.merging import merge_articles
from app.articles.store import ArticleRecord, store_articles
from app.base.database import transaction
from app.collect.beacon import Beacon
from app.collect.readers import Device
from app.pageviews.counting import trace_of
from app.pageviews.restating import recompute
from app.pageviews.worker import drain
from app.reports.compaction import compact_day
from models_core.reading import Level, Traces, measure
from models_core.reading.traces import IMAGE, VIDEO
from tests.beacons import beacon, receive

DAYS = 6
ARTICLES = 12
# The views of a10 have moved by the end; those of a11 have not.
MERGED = {"a10": "a0", "a11": "a1"}
ORIGINS = [
    ("", "direct", None),
    ("https://www.google.com/", "search", "google.com"),
    ("https://www.bing.com/", "search", "bing.com"),
    ("https://facebook.com/", "social", "facebook.com"),
]
WITHIN_SITE = ("https://news.example/", "internal", "news.example")


@dataclass
class Sent:
    beacon: dict
    at: datetime
    day: date
    article: str | None
    reader: int | None
    device: str
    source: str
    referrer: str | None
    campaign: str | None
    country: str | None
    measured: dict = field(default_factory=dict)

    @property
    def kind(self):
        return self.beacon["kind"]

    @property
    def segment(self):
        return self.beacon["segments"] or [None]

    @property
    def paywalled(self):
        return bool(self.article and self.beacon["paywall"])

    @property
    def stops(self):
        """Top, bottom and seconds."""
        flat = self.beacon["stops"]
        return [(y, y + 600, ms / 1000) for y, ms in zip(flat[::4], flat[2::4], strict=True)]


class Newsroom:
    def __init__(self, zone, first_day, seed):
        self.random, self.views = Random(seed), []
        self.days = [first_day + timedelta(days) for days in range(DAYS)]
        with transaction() as conn:
            self.site = add_site(conn, "news.example", timezone=zone)
            self.start = datetime.combine(first_day, time.min, self.site.zone).astimezone(UTC)
            self.articles = {f"a{number}": self._article(number) for number in range(ARTICLES)}
            store_articles(conn, self.site, self.articles.values())
        for gone, kept in MERGED.items():
            self.articles[gone] = self.articles[kept]

    def live_through_events(self):
        """Leaves days that are settled, partly merged and loose, all with revised views."""
        self._visits(150)
        self._merge_chunks(self.days, settle=True)
        self._resume(30)
        self._merge_articles("a10")
        self._visits(100)
        with transaction() as conn:
            change = SiteChange(bounce_seconds=12, read_seconds=4, shallow_share=0.4)
            self.site = change_site(conn, self.site, change)
        self._resume(20)
        recompute(self.site)
        self._merge_chunks(self.days[:5], settle=True)
        self._merge_articles("a11")
        self._visits(40)
        self._go_on(30)
        self._resume(30)
        self._merge_chunks(self.days[:3], settle=True)
        self._merge_chunks(self.days[3:4], settle=False)
        self._measure()

    def _article(self, number):
        random = self.random
        return ArticleRecord(
            id=f"a{number}",
            url=f"https://news.example/a{number}",
            title=f"{random.choice(['Storm', 'Budget'])} story {number}",
            published=self.start + timedelta(hours=random.uniform(-10, 24 * DAYS - 30)),
            authors=random.sample(["Ada", "Björn", "Chen"], random.randint(1, 2)),
            section=random.choice(["World", "Sport", "Money"]),
            tags=random.sample(["rain", "tax", "cup", "vote"], random.randint(1, 2)),
        )

    def _visits(self, count):
        random, first = self.random, len(self.views)
        for _ in range(count):
            at = self.start + timedelta(seconds=random.randrange((24 * DAYS - 5) * 3600))
            reader = random.getrandbits(62) if random.random() < 0.9 else None
            # Until its views have moved, a step between an article and its double is one onward.
            numbers = list({*range(ARTICLES)} - {random.choice([1, 11])})
            for step in range(random.choice([1, 1, 2, 3])):
                origin = WITHIN_SITE if step and random.random() < 0.8 else random.choice(ORIGINS)
                number = random.choice(numbers) if random.random() < 0.85 else None
                self.views.append(self._view(number, at, reader, *origin))
                at += timedelta(seconds=random.choice([20, 300, 3600, 3601]))
        self._send(self.views[first:])

    def _go_on(self, count):
        """Readers whose visit has been merged open one more article."""
        known = [view for view in self.views if view.reader and view.article not in (None, "a1")]
        for view in self.random.sample(known, count):
            at = view.at + timedelta(seconds=7)
            self.views.append(self._view(self.random.randint(2, 9), at, view.reader, *WITHIN_SITE))
        self._send(self.views[-count:])

    def _view(self, number, at, reader, url, source, referrer):
        random = self.random
        campaign = random.choice([None, None, "spring", "=sum(1)"])
        path = "/" if number is None else f"/a{number}"
        fields = beacon(
            self._stops(0),
            path=path + (f"?utm_campaign={campaign}" if campaign else ""),
            paragraph_count=4 + (number or 0) % 10,
            view=f"{random.getrandbits(128):032x}",
            title="",
            kind="page" if number is None else "live" if number == 5 else "article",
            ref=url,
            paywall=random.random() < 0.1,
            segments=random.sample(["member", "member+", "local"], random.randint(0, 2)),
            interactions=random.choice([0, 0, 0, 2]),
            media=random.choice(
                [[], [IMAGE, 100, 300], [VIDEO, 250, 400, IMAGE, 500, 900], [IMAGE, 900, 300]]
            ),
        )
        article = None if number is None else MERGED.get(f"a{number}", f"a{number}")
        device, country = random.choice(list(Device)), random.choice(["GB", "GB", "IN", None])
        audience = (reader, device.name.lower(), source, referrer, campaign, country)
        return Sent(fields, at, at.astimezone(self.site.zone).date(), article, *audience)

    def _stops(self, top):
        stops = []
        for _ in range(self.random.randint(1, 7)):
            stops.append((top, self.random.randint(200, 14_000) / 1000))
            top = max(0, top + self.random.choice([-500, 310, 450, 600, 900]))
        return stops

    def _resume(self, count):
        resumed = self.random.sample(self.views, count)
        for view in resumed:
            view.beacon["seq"] += 1
            view.beacon["stops"] += beacon(self._stops(1000))["stops"]
        self._send(resumed, timedelta(hours=30))

    def _send(self, views, delay=timedelta(0)):
        for number, view in enumerate(views):
            device = Device[view.device.upper()]
            arrival = {"reader": view.reader, "device": device, "country": view.country}
            receive(self.site, view.beacon, at=view.at + delay, **arrival)
            if number == len(views) // 2:
                drain()
        drain()

    def _merge_chunks(self, days, settle):
        for day in days:
            compact_day(self.site.id, day, settle=settle)

    def _merge_articles(self, gone):
        with transaction() as conn:
            keys = (get_article(conn, self.site, name).key for name in (MERGED[gone], gone))
            merge_articles(conn, self.site, *keys)

    def _measure(self):
        for view in self.views:
            traces = Traces.unpack([trace_of(Beacon(**view.beacon))])
            found = measure(traces, self.site.thresholds)
            regions = zip(("header", "body", "comments"), found.region_ms[0] / 1000, strict=True)
            view.measured = {
                "level": Level(found.level[0]).name.lower(),
                "read": found.level[0] >= Level.DEEP,
                "finished": found.finished[0],
                "dwell_seconds": found.dwell_ms[0] / 1000,
                "engaged_seconds": found.engaged_ms[0] / 1000,
                "read_share": found.read_share[0],
                "reading_ratio": found.reading_ratio[0],
                "comment_clicks": view.beacon["interactions"],
                "visits": found.paragraph_visits.tolist(),
                **{f"{name}_seconds": seconds for name, seconds in regions},
            }
