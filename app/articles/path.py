"""How a route names an article: `@router.get(f"{ARTICLE_PATH}/links")`, with `PathArticle`."""

from typing import Annotated

from fastapi import Depends, Path

from app.accounts.access import Db, Viewer
from app.articles.catalogue import Article, get_article

# A site's own ids may hold slashes.
ARTICLE_PATH = "/articles/{id:path}"

ArticleId = Annotated[str, Path(alias="id", description="The article's id, or an earlier one.")]


def _article_in_path(conn: Db, site: Viewer, public_id: ArticleId) -> Article:
    return get_article(conn, site, public_id)


PathArticle = Annotated[Article, Depends(_article_in_path)]
