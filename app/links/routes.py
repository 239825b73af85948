from typing import Annotated

from fastapi import APIRouter, Query

from app.accounts.access import Db, Viewer
from app.articles.path import ARTICLE_PATH, PathArticle
from app.links.article import Readership, article_links
from app.links.drafts import LinkDraft, draft_links
from app.links.replies import ArticleLinks, DraftLinks

router = APIRouter(tags=["Links"])


@router.get(f"{ARTICLE_PATH}/links", summary="Rank an article's links by readers' interest")
def get_links(
    conn: Db, site: Viewer, article: PathArticle, readership: Annotated[Readership, Query()]
) -> ArticleLinks:
    return article_links(conn, site, article, readership)


@router.post("/predict/links", summary="Rank a draft's links, and suggest more from the archive")
def predict_links(conn: Db, site: Viewer, draft: LinkDraft) -> DraftLinks:
    return draft_links(conn, site, draft)
