"""Which articles wait to be fetched. One job per site works through them."""

from collections.abc import Collection

from app.base.database import Connection
from app.base.jobs import defer

# However often readers' versions change, as in a live blog, a page is left alone this long.
REFETCH_SECONDS = 60


def request_fetches(conn: Connection, keys: Collection[int], *, at_once: bool = False) -> None:
    """Unless it is `at_once`, an article whose text came from the CMS is not fetched."""
    if not keys:
        return
    rows = conn.execute(
        """INSERT INTO article_fetches AS old (article_id, site_id, due_at)
           SELECT id, site_id, now() FROM articles JOIN article_texts ON article_id = id
           WHERE id = ANY(%(keys)s) AND url IS NOT NULL
                 AND (%(at_once)s OR source IS DISTINCT FROM 'cms')
           ORDER BY id
           ON CONFLICT (article_id) DO UPDATE SET attempts = 0,
               due_at = greatest(now(), old.fetched_at + make_interval(secs => %(pause)s))
           RETURNING site_id, article_id, due_at <= now() AS is_due""",
        {"keys": list(keys), "at_once": at_once, "pause": 0 if at_once else REFETCH_SECONDS},
    )
    for site_id, key in {row.site_id: row.article_id for row in rows if row.is_due}.items():
        wake_fetcher(conn, site_id, cause=key)


def wake_fetcher(conn: Connection, site_id: int, *, cause: int = 0, delay_seconds: int = 0) -> None:
    """Equal calls wait for each other's commit; `cause`, an article, keeps workers' calls apart."""
    defer(conn, "articles.fetch", site_id=site_id, cause=cause, delay_seconds=delay_seconds)
