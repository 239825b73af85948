"""Makes one article of two."""

from app.accounts.sites import Site
from app.articles.texts import elect_texts, lock_texts, mark_stubs, restate
from app.base.database import Connection
from app.base.errors import Conflict
from app.base.features import feature_modules


def merge_articles(conn: Connection, site: Site, kept: int, gone: int) -> None:
    """`kept` takes over the ids, URLs and views of `gone`, and whatever it lacks itself."""
    rows = conn.execute(
        """SELECT id FROM articles WHERE site_id = %s AND id IN (%s, %s) AND merged_into IS NULL
           ORDER BY id FOR NO KEY UPDATE""",
        [site.id, kept, gone],
    )
    if rows.rowcount < 2:
        raise Conflict("These are one article already.")
    both = {"kept": kept, "gone": gone}
    _merge_metadata(conn, both)
    _merge_texts(conn, both)
    for module in feature_modules("merge"):
        module.merge(conn, kept, gone)
    restate(conn, gone)
    restate(conn, kept)


def _merge_metadata(conn: Connection, both: dict[str, int]) -> None:
    conn.execute(
        """UPDATE articles k SET
               public_id = CASE WHEN g.has_own_id > k.has_own_id THEN g.public_id
                                ELSE k.public_id END,
               has_own_id = k.has_own_id OR g.has_own_id,
               url = coalesce(k.url, g.url),
               title = coalesce(k.title, g.title),
               authors = coalesce(nullif(k.authors, '{}'), g.authors),
               section = coalesce(k.section, g.section),
               tags = coalesce(nullif(k.tags, '{}'), g.tags),
               published = coalesce(k.published, g.published),
               language = coalesce(k.language, g.language),
               created_at = least(k.created_at, g.created_at)
           FROM articles g WHERE k.id = %(kept)s AND g.id = %(gone)s""",
        both,
    )
    for statement in (
        "UPDATE articles SET merged_into = %(kept)s WHERE id = %(gone)s OR merged_into = %(gone)s",
        "UPDATE article_aliases SET article_id = %(kept)s WHERE article_id = %(gone)s",
        "DELETE FROM article_claims WHERE article_id = %(gone)s",
    ):
        conn.execute(statement, both)


def _merge_texts(conn: Connection, both: dict[str, int]) -> None:
    kept, gone = both["kept"], both["gone"]
    states = lock_texts(conn, both.values())
    if states[gone].source == "cms" and states[kept].source != "cms":
        _take_over_text(conn, both)
    for statement in (
        "UPDATE text_versions SET article_id = %(kept)s WHERE article_id = %(gone)s",
        """UPDATE article_pages SET article_id = %(kept)s WHERE article_id = %(gone)s
           AND NOT EXISTS (SELECT FROM article_pages WHERE article_id = %(kept)s)""",
        "DELETE FROM article_links WHERE article_id = %(gone)s",
        "DELETE FROM article_fetches WHERE article_id = %(gone)s",
    ):
        conn.execute(statement, both)
    merged = lock_texts(conn, [kept]).values()
    elect_texts(conn, merged, rewrite=True)
    mark_stubs(conn, merged)


def _take_over_text(conn: Connection, both: dict[str, int]) -> None:
    for statement in (
        """UPDATE article_texts k SET revision = coalesce(k.revision, 0) + g.revision,
               source = g.source, version_id = NULL, letter_count = g.letter_count,
               paragraph_count = g.paragraph_count
           FROM article_texts g WHERE k.article_id = %(kept)s AND g.article_id = %(gone)s""",
        """UPDATE article_revisions SET article_id = %(kept)s, number = number + (
               SELECT coalesce(max(number), 0) FROM article_revisions WHERE article_id = %(kept)s)
           WHERE article_id = %(gone)s""",
        "DELETE FROM article_links WHERE article_id = %(kept)s",
        "UPDATE article_links SET article_id = %(kept)s WHERE article_id = %(gone)s",
    ):
        conn.execute(statement, both)
