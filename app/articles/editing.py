"""What editors and admins see of one article and do to it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from app.accounts.sites import Site
from app.articles.catalogue import Article, articles_by_key, cursor_number, get_article
from app.articles.corpus import body_links
from app.articles.fetch_queue import FetchStatus, fetch_status, request_fetches
from app.articles.imports import ALIASES
from app.articles.merging import merge_articles
from app.articles.records import ArticleRecord, Content
from app.articles.revisions import Revision, Source, list_revisions
from app.articles.store import store_articles
from app.base.database import Connection
from app.base.errors import BadInput, Conflict
from app.base.text import storable

BODY_NAMES = ("html", "text", "body", "content", "body_html", "body_text")


class ArticleLink(BaseModel):
    url: str
    text: str
    paragraph: int
    start: int = Field(description="Where `text` begins in its paragraph.")
    target: str | None = Field(description="The article that it leads to.")


class ArticleDetails(Article):
    revision: int | None = Field(None, description="Null, as are the next four, with no text.")
    source: Source | None = None
    paragraphs: list[str | None] | None = None
    images: int | None = None
    videos: int | None = None
    links: list[ArticleLink]
    fetch: FetchStatus


class SentContent(Content):
    model_config = ConfigDict(extra="allow")


class StoredArticle(ArticleDetails):
    ignored_fields: list[str] = Field(description="Those of the request that are not known.")


class RevisionList(BaseModel):
    revisions: list[Revision]
    next: str | None


def article_details(conn: Connection, site: Site, article: Article) -> ArticleDetails:
    links = body_links(conn, site, [article.key])
    targets = articles_by_key(conn, site, {link.target for link in links if link.target})
    ids = {key: target.id for key, target in targets.items()}
    text: dict[str, Any] = {}
    for latest in list_revisions(conn, article.key, limit=1):
        text = dict(latest) | {"revision": latest.number}
    return ArticleDetails(
        **dict(article),
        **text,
        links=[
            ArticleLink.model_validate(link._asdict() | {"target": ids.get(link.target or 0)})
            for link in links
        ],
        fetch=fetch_status(conn, article.key),
    )


def article_revisions(
    conn: Connection, article: Article, *, limit: int = 20, cursor: str | None = None
) -> RevisionList:
    before = cursor_number(cursor) if cursor else None
    found = list_revisions(conn, article.key, before=before, limit=limit + 1)
    following = str(found[limit - 1].number) if len(found) > limit else None
    return RevisionList(revisions=found[:limit], next=following)


def put_article(conn: Connection, site: Site, public_id: str, sent: SentContent) -> StoredArticle:
    ignored = _unknown_fields(sent)
    try:
        record = ArticleRecord.model_validate(dict(sent) | {"id": public_id})
    except ValidationError as error:
        raise BadInput(f"id: {error.errors()[0]['msg']}") from None
    if not record.id:
        raise BadInput("id: it is empty.")
    store_articles(conn, site, [record])
    details = article_details(conn, site, get_article(conn, site, record.id))
    return StoredArticle(**dict(details), ignored_fields=ignored)


def _unknown_fields(sent: SentContent) -> list[str]:
    """A CMS may send all that it has, but what seems meant for a missing field would be lost."""
    unknown = [storable(name)[:100] for name in sent.model_extra or () if name != "id"]
    for name in unknown:
        meant = ALIASES.get(name.lower(), name.lower())
        fields = ["html", "text"] if meant in BODY_NAMES else [meant]
        if fields[0] in Content.model_fields and sent.model_fields_set.isdisjoint(fields):
            raise BadInput(f"{name}: there is no such field. Send it as {' or '.join(fields)}.")
    return unknown


def merge_into(conn: Connection, site: Site, kept: Article, duplicate_id: str) -> ArticleDetails:
    merge_articles(conn, site, kept.key, get_article(conn, site, duplicate_id).key)
    return article_details(conn, site, get_article(conn, site, kept.id))


def fetch_again(conn: Connection, article: Article) -> FetchStatus:
    if article.url is None:
        raise Conflict("The article has no URL to fetch.")
    request_fetches(conn, [article.key], "asked")
    return fetch_status(conn, article.key)
