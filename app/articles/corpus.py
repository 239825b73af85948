"""Articles' texts and links, as the models read them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from app.accounts.sites import Site
from app.articles.document import Medium
from app.base.database import Connection

BATCH = 500


class ArticleText(NamedTuple):
    key: int
    id: str
    url: str | None
    title: str | None
    authors: list[str]
    section: str | None
    tags: list[str]
    published: datetime | None
    language: str | None
    revision: int
    images: int
    videos: int
    paragraphs: list[str]
    """One whose text is unknown is empty."""
    media: Sequence[Medium] = ()


class BodyLink(NamedTuple):
    source: int
    url: str
    text: str
    paragraph: int
    start: int
    """Where `text` begins in its paragraph."""
    target: int | None


def stream_texts(
    conn: Connection, site: Site, keys: Iterable[int] | None = None
) -> Iterator[ArticleText]:
    """The site's articles, or those of `keys`, most of whose text is known. In key order."""
    wanted = None if keys is None else list(keys)
    after = 0
    while rows := conn.execute(
        """SELECT a.id AS key, public_id, url, title, authors, section, tags, published, language,
                  revision, images, videos, array_replace(paragraphs, NULL, '') AS paragraphs,
                  media
           FROM articles a JOIN article_texts t ON t.article_id = a.id
           JOIN article_revisions r ON r.article_id = a.id AND number = revision
           WHERE site_id = %(site)s AND kind <> 'page' AND merged_into IS NULL
             AND a.id > %(after)s AND t.article_id > %(after)s AND r.article_id > %(after)s
             AND (%(keys)s::int[] IS NULL OR a.id = ANY(%(keys)s::int[]))
             AND (t.source <> 'readers' OR letter_count <= 2 * (
                 SELECT sum(size) FROM unnest(letters, paragraphs) AS p (size, text)
                 WHERE text IS NOT NULL))
           ORDER BY a.id LIMIT %(batch)s""",
        {"site": site.id, "after": after, "keys": wanted, "batch": BATCH},
        binary=True,
    ).fetchall():
        for row in rows:
            media = [Medium(bool(is_video), *rest) for is_video, *rest in row.media]
            yield ArticleText._make((*row[:-1], media))
        if len(rows) < BATCH:
            return
        after = rows[-1].key


def get_text(conn: Connection, site: Site, key: int) -> ArticleText | None:
    return next(stream_texts(conn, site, [key]), None)


def body_links(conn: Connection, site: Site, keys: Iterable[int] | None = None) -> list[BodyLink]:
    """The links of the site's articles, or those of `keys`, by source and in reading order."""
    rows = conn.execute(
        """SELECT l.article_id, l.url, text, paragraph, start, target.id AS target
           FROM article_links l JOIN articles a ON a.id = l.article_id
           LEFT JOIN article_aliases n ON n.site_id = %(site)s AND n.alias = l.alias
           LEFT JOIN articles target ON target.id = n.article_id AND target.kind <> 'page'
           WHERE a.site_id = %(site)s AND (%(keys)s::int[] IS NULL OR a.id = ANY(%(keys)s::int[]))
           ORDER BY l.article_id, position""",
        {"site": site.id, "keys": None if keys is None else list(keys)},
        binary=True,
    )
    return list(map(BodyLink._make, rows.fetchall()))
