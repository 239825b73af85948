"""`readgauge import articles`."""

from collections.abc import Iterable

from app.accounts.roles import Role
from app.accounts.sites import Site
from app.articles.bulk import refresh_statistics
from app.articles.records import ArticleRecord
from app.articles.store import store_articles
from app.base.database import Connection
from app.transfer.cells import Moment
from app.transfer.kinds import ImportKind

MANY_ARTICLES = 500


class ArticleRow(ArticleRecord):
    published: Moment | None = None


def _store(conn: Connection, site: Site, rows: Iterable[ArticleRow]) -> int:
    stored = len(store_articles(conn, site, rows))
    if stored >= MANY_ARTICLES:
        refresh_statistics(conn)
    return stored


OTHER_HEADINGS = {
    "id": ["article", "article_id"],
    "url": ["link", "permalink"],
    "title": ["headline"],
    "published": ["published_at", "publication_date", "publish_date", "date"],
    "authors": ["author"],
    "section": ["category"],
    "tags": ["keywords"],
}
ALIASES = {heading: field for field, headings in OTHER_HEADINGS.items() for heading in headings}

KINDS = [ImportKind("articles", ArticleRow, _store, aliases=ALIASES, role=Role.EDITOR)]
