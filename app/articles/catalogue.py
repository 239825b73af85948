"""Looks articles up and lists them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles import urls
from app.base.database import Connection
from app.base.errors import BadInput, NotFound
from app.base.text import storable

_COLUMNS = """a.id AS key, public_id AS id, url, title, kind, authors, section, tags, published,
              language, created_at AS first_seen"""
SEARCH_CONDITION = "strpos(lower(concat_ws(' ', title, url, public_id)), lower(%s)) > 0"


class Article(BaseModel):
    key: int = Field(0, exclude=True)
    id: str = Field(description="The site's own id, or else one derived from the URL.")
    url: str | None
    title: str | None
    kind: str = Field(description="`article`, `live`, `gallery`, `video`, or `page` for a list.")
    authors: list[str]
    section: str | None
    tags: list[str]
    published: datetime | None
    language: str | None
    first_seen: datetime


class ArticleList(BaseModel):
    articles: list[Article]
    next: str | None


def get_article(conn: Connection, site: Site, public_id: str) -> Article:
    """By its id, or by one that it had before."""
    if found := _by_alias(conn, site, urls.id_alias(public_id)):
        return found[0]
    raise NotFound(f"{site.domain} has no article {public_id[:200]!r}.")


def articles_by_key(conn: Connection, site: Site, keys: Iterable[int]) -> dict[int, Article]:
    found = _select(conn, site, "a.id = ANY(%s::int[])", [list(keys)])
    return {article.key: article for article in found}


def list_articles(
    conn: Connection,
    site: Site,
    *,
    limit: int = 100,
    cursor: str | None = None,
    url: str | None = None,
    search: str | None = None,
) -> ArticleList:
    """The latest to become known first. Every word of `search` is in the title, URL or id."""
    if url is not None:
        found = _by_alias(conn, site, urls.alias_of(site, storable(url).strip()))
        return ArticleList(articles=[a for a in found if a.kind != "page"], next=None)
    conditions = ["kind <> 'page'", "merged_into IS NULL"]
    values: list[Any] = []
    if cursor:
        conditions.append("a.id < %s")
        values.append(cursor_number(cursor))
    for word in storable(search or "").split():
        conditions.append(SEARCH_CONDITION)
        values.append(word)
    clause = " AND ".join(conditions) + " ORDER BY a.id DESC LIMIT %s"
    found = _select(conn, site, clause, [*values, limit + 1])
    following = str(found[limit - 1].key) if len(found) > limit else None
    return ArticleList(articles=found[:limit], next=following)


def cursor_number(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) <= 10):
        raise BadInput("cursor: pass the `next` of the last reply.")
    return int(cursor)


def _by_alias(conn: Connection, site: Site, alias: str | None) -> list[Article]:
    condition = "a.id = (SELECT article_id FROM article_aliases WHERE site_id = %s AND alias = %s)"
    return _select(conn, site, condition, [site.id, alias])


def _select(conn: Connection, site: Site, clause: str, values: list[Any]) -> list[Article]:
    rows = conn.execute(
        f"SELECT {_COLUMNS} FROM articles a WHERE site_id = %s AND {clause}", [site.id, *values]
    )
    return [Article(**row._asdict()) for row in rows]
