from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.accounts.access import Admin, Db, Editor, Viewer
from app.articles import catalogue, editing
from app.articles.catalogue import ArticleList
from app.articles.editing import ArticleDetails, RevisionList, SentContent, StoredArticle
from app.articles.fetch_queue import FetchStatus
from app.articles.path import ARTICLE_PATH, ArticleId, PathArticle, YieldingRoute

router = APIRouter(tags=["Articles"], route_class=YieldingRoute)

Cursor = Annotated[str | None, Query(description="The `next` of the last reply.")]


class Duplicate(BaseModel):
    duplicate: str = Field(description="The id of the article that goes into this one.")


@router.get("/articles", summary="List or find articles, the newest first")
def list_articles(
    conn: Db,
    site: Viewer,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
    cursor: Cursor = None,
    url: Annotated[str | None, Query(description="Any of an article's URLs, or a path.")] = None,
    search: Annotated[
        str | None, Query(max_length=300, description="Words of the title, URL or id.")
    ] = None,
) -> ArticleList:
    return catalogue.list_articles(conn, site, limit=limit, cursor=cursor, url=url, search=search)


@router.get(ARTICLE_PATH, summary="An article's metadata, text and links")
def get_article(conn: Db, site: Viewer, article: PathArticle) -> ArticleDetails:
    return editing.article_details(conn, site, article)


@router.put(ARTICLE_PATH, summary="Set an article's text and metadata from the CMS")
def put_article(conn: Db, site: Editor, public_id: ArticleId, sent: SentContent) -> StoredArticle:
    return editing.put_article(conn, site, public_id, sent)


@router.get(f"{ARTICLE_PATH}/revisions", summary="An article's texts, the newest first")
def list_revisions(
    conn: Db,
    article: PathArticle,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    cursor: Cursor = None,
) -> RevisionList:
    return editing.article_revisions(conn, article, limit=limit, cursor=cursor)


@router.post(f"{ARTICLE_PATH}/merge", summary="Merge a duplicate into this article, for good")
def merge_article(conn: Db, site: Admin, article: PathArticle, other: Duplicate) -> ArticleDetails:
    return editing.merge_into(conn, site, article, other.duplicate)


@router.post(f"{ARTICLE_PATH}/fetch", status_code=202, summary="Fetch the article's page again")
def fetch_article(conn: Db, site: Editor, article: PathArticle) -> FetchStatus:
    return editing.fetch_again(conn, article)
