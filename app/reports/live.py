"""Who is reading what now, and at which paragraph."""

import time
from collections import Counter, defaultdict
from typing import Any
from uuid import UUID

from pydantic import Field

from app.accounts.sites import Site
from app.articles.catalogue import Article, articles_by_key
from app.base.database import Connection, one
from app.collect.beacon import Beacon, parse_beacon
from app.collect.readers import Device
from app.pageviews.open_views import SILENCE
from app.pageviews.sources import arrival
from app.pageviews.views import Kind
from app.reports.figures import Reply
from app.reports.query import Query
from app.reports.selection import DAY_MS, Selection, select

LISTED = 20
SAMPLE_VIEWS = 1000
SAMPLE_VIEWS_OF_ARTICLE = 200

_OPEN = """FROM open_views o LEFT JOIN articles a ON a.id = article_id
           WHERE o.site_id = %(site)s AND seen_at >= now() - %(silence)s
             AND (%(devices)s::int2[] = '{}' OR device = ANY(%(devices)s::int2[]))
             AND (%(countries)s::text[] = '{}' OR country = ANY(%(countries)s::text[]))
             AND (%(articles)b::int[] IS NULL OR article_id = ANY(%(articles)b::int[]))
             AND (%(views)b::uuid[] IS NULL OR view = ANY(%(views)b::uuid[]))"""
_ARTICLE = "coalesce(merged_into, article_id)"


class LiveQuery(Query):
    limit: int = Field(default=LISTED, ge=1, le=100)


class LiveArticle(Reply):
    article: Article
    reading_now: int
    sampled: int = Field(description="The readers whom the rest describes.")
    sources: dict[str, int]
    paragraphs: list[int] = Field(description="Readers with each paragraph in mid-screen.")
    in_comments: int


class Live(Reply):
    on_site: int = Field(description="Open views of any page.")
    reading_now: int = Field(description="Those of articles.")
    devices: dict[str, int]
    countries: dict[str, int]
    articles: list[LiveArticle] = Field(description="Most read first.")


def live(
    conn: Connection, site: Site, query: Query, limit: int = LISTED, article: Article | None = None
) -> Live:
    """Of the whole site, or of one article. The query's dates are not used."""
    values = _filters(conn, select(conn, site, query, keys=[article.key] if article else None))
    rows = conn.execute(
        f"SELECT {_ARTICLE} AS key, device, country, count(*) {_OPEN} GROUP BY 1, 2, 3", values
    ).fetchall()
    readers: Counter[int] = Counter()
    devices: Counter[str] = Counter()
    countries: Counter[str] = Counter()
    for key, device, country, count in rows:
        devices[Device(device).name.lower()] += count
        if key:
            readers[key] += count
        if country:
            countries[country] += count
    top = sorted(readers, key=lambda key: (-readers[key], key))[:limit]
    articles, texts = articles_by_key(conn, site, top), _todays_hashes(conn, top)
    beacons = _sampled_beacons(conn, values, top)
    return Live(
        on_site=devices.total(),
        reading_now=readers.total(),
        devices=dict(devices.most_common()),
        countries=dict(countries.most_common()),
        articles=[
            _live_article(site, articles[key], readers[key], beacons[key], texts.get(key, ""))
            for key in top
        ],
    )


def count_open(conn: Connection, selection: Selection) -> int:
    return one(conn, f"SELECT count(*) {_OPEN}", _filters(conn, selection)).count


def _filters(conn: Connection, selection: Selection) -> dict[str, Any]:
    """The values of `_OPEN`."""
    articles, choices = selection.articles, selection.choices()
    if articles is not None and selection.starts_ms is not None:
        articles = articles[selection.starts_ms + DAY_MS > 1000 * time.time()]
    values = {
        "site": selection.site.id,
        "silence": SILENCE,
        "devices": choices.pop("device", []),
        "countries": choices.pop("country", []),
        "articles": None if articles is None else articles.tolist(),
        "views": None,
    }
    if choices or selection.query.segment:
        values["views"] = _passing_by_beacon(conn, selection, values, choices)
    return values


def _passing_by_beacon(
    conn: Connection, selection: Selection, values: dict[str, Any], choices: dict[str, list[Any]]
) -> list[UUID]:
    """What these filters ask about gets its columns only when a view ends."""
    segments = set(selection.query.segment)

    def passes(beacon: Beacon) -> bool:
        came = arrival(selection.site, beacon.url, beacon.ref)
        columns = {
            "kind": Kind[beacon.kind.upper()],
            "source": came.source,
            "referrer_host": came.referrer_host,
            "campaign": came.campaign,
        }
        is_in_segment = not (segments and segments.isdisjoint(beacon.segments))
        return is_in_segment and all(columns[name] in chosen for name, chosen in choices.items())

    with conn.cursor(binary=True) as cursor:
        rows = cursor.stream(f"SELECT view, beacon {_OPEN}", values)
        return [view for view, body in rows if passes(parse_beacon(body))]


def _sampled_beacons(
    conn: Connection, values: dict[str, Any], keys: list[int]
) -> dict[int, list[Beacon]]:
    each = min(SAMPLE_VIEWS_OF_ARTICLE, SAMPLE_VIEWS // max(len(keys), 1))
    sampled = conn.execute(
        f"""SELECT view, key FROM (
                SELECT view, {_ARTICLE} AS key,
                       row_number() OVER (PARTITION BY {_ARTICLE} ORDER BY view) AS place
                {_OPEN} AND {_ARTICLE} = ANY(%(keys)s)) AS ranked
            WHERE place <= %(each)s""",
        values | {"keys": keys, "each": each},
        binary=True,
    )
    key_of = dict(sampled.fetchall())
    # No join: after a lull PostgreSQL takes the table for empty, and would compare every pair.
    rows = conn.execute(
        "SELECT view, beacon FROM open_views WHERE view = ANY(%b::uuid[]) AND site_id = %s",
        [list(key_of), values["site"]],
        binary=True,
    )
    beacons: dict[int, list[Beacon]] = defaultdict(list)
    for view, body in rows:
        beacons[key_of[view]].append(parse_beacon(body))
    return beacons


def _todays_hashes(conn: Connection, keys: list[int]) -> dict[int, str]:
    rows = conn.execute(
        """SELECT DISTINCT ON (article_id) article_id, encode(hashes, 'hex') FROM article_revisions
           WHERE article_id = ANY(%s) ORDER BY article_id, number DESC""",
        [keys],
    )
    return dict(rows.fetchall())


def _live_article(
    site: Site, article: Article, readers: int, beacons: list[Beacon], hashes: str
) -> LiveArticle:
    # Until a view has ended, only the open ones know the text.
    today = _split(hashes or max((beacon.hashes for beacon in beacons), key=len, default=""))
    paragraphs, in_comments = [0] * len(today), 0
    for beacon in beacons:
        top, height = beacon.stops[-4:-2] or (0, 0)
        middle = top + height // 2
        if beacon.comments and 0 <= middle - beacon.comments[0] < beacon.comments[1]:
            in_comments += 1
        elif today and beacon.hashes:
            paragraphs[_paragraph_at(middle, beacon, today)] += 1
    sources = Counter(arrival(site, b.url, b.ref).source.name.lower() for b in beacons)
    return LiveArticle(
        article=article,
        reading_now=readers,
        sampled=len(beacons),
        sources=dict(sources.most_common()),
        paragraphs=paragraphs,
        in_comments=in_comments,
    )


def _paragraph_at(y: int, beacon: Beacon, today: list[str]) -> int:
    """Its index in today's text; for one that has since been edited, its old index."""
    index = max(sum(top <= y for top in beacon.paragraphs[::3]) - 1, 0)
    own = beacon.hashes[8 * index : 8 * index + 8]
    if own in today and today[index : index + 1] != [own]:
        return today.index(own)
    return min(index, len(today) - 1)


def _split(hashes: str) -> list[str]:
    return [hashes[start : start + 8] for start in range(0, len(hashes), 8)]
