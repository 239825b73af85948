"""How a route names an article: `@router.get(f"{ARTICLE_PATH}/links")`, with `PathArticle`."""

from typing import Annotated

from fastapi import Depends, Path
from fastapi.routing import APIRoute
from starlette.routing import Match
from starlette.types import Scope

from app.accounts.access import Db, Viewer
from app.articles.catalogue import Article, get_article

# A site's own ids may hold slashes.
ARTICLE_PATH = "/articles/{id:path}"

ArticleId = Annotated[str, Path(alias="id", description="The article's id, or an earlier one.")]


def _article_in_path(conn: Db, site: Viewer, public_id: ArticleId) -> Article:
    return get_article(conn, site, public_id)


PathArticle = Annotated[Article, Depends(_article_in_path)]


class YieldingRoute(APIRoute):
    """Keeps the bare ARTICLE_PATH from swallowing `/articles/a1/engagement` and its like."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, child_scope = super().matches(scope)
        if match is Match.NONE or self.path != ARTICLE_PATH:
            return match, child_scope
        escaped_slashes = (scope.get("raw_path") or b"").lower().count(b"%2f")
        if child_scope["path_params"]["id"].count("/") <= escaped_slashes:
            return match, child_scope
        # The router falls back on a partial match when no other route matches in full.
        return (Match.PARTIAL, child_scope) if match is Match.FULL else (Match.NONE, {})
