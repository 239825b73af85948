"""Loads articles as the link models read them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from zlib import crc32

from app.accounts.sites import Site
from app.articles.catalogue import articles_by_key
from app.articles.corpus import stream_texts
from app.base.database import Connection
from app.links.places import find_places
from models_core.links.pages import Anchor, Page

BATCH = 500


class StoredLink(NamedTuple):
    url: str
    alias: str
    anchor: Anchor


def stored_links(conn: Connection, site: Site, keys: Sequence[int]) -> dict[int, list[StoredLink]]:
    """Each article's links, in reading order."""
    rows = conn.execute(
        """SELECT article_id, url, coalesce(alias, url) AS alias, text, paragraph, start
           FROM article_links WHERE article_id = ANY(%b::int[]) ORDER BY article_id, position""",
        [keys],
        binary=True,
    ).fetchall()
    places = find_places(conn, site, (row.alias for row in rows))
    links = defaultdict(list)
    for key, url, alias, *position in rows:
        links[key].append(StoredLink(url, alias, Anchor(places[alias], *position)))
    return links


def load_pages(
    conn: Connection, site: Site, keys: Sequence[int], *, with_links: bool = True
) -> Iterator[Page]:
    """In the order of `keys`. An article whose text is unknown has its title and categories."""
    for at in range(0, len(keys), BATCH):
        batch = keys[at : at + BATCH]
        articles = articles_by_key(conn, site, batch)
        query = "SELECT article_id, revision FROM article_texts WHERE article_id = ANY(%b::int[])"
        revisions = dict(conn.execute(query, [batch]).fetchall())
        texts = {text.key: text for text in stream_texts(conn, site, batch)}
        links = stored_links(conn, site, batch) if with_links else {}
        for article in filter(None, map(articles.get, batch)):
            text = texts.get(article.key)
            yield Page(
                article.key,
                article.title or "",
                text.paragraphs if text else (),
                [link.anchor for link in links.get(article.key, ())],
                article.section or "",
                article.tags,
                day_of(article.published),
                stamp_of(revisions.get(article.key), article.title),
            )


def stamp_of(revision: int | None, title: str | None) -> int:
    return crc32(f"{revision} {title}".encode())


def day_of(moment: datetime | None) -> float:
    return float(moment.toordinal()) if moment else float("nan")
