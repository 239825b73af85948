"""Judges stored views again: after new thresholds, a merge, or news of an article's full text."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from uuid import UUID

from joblib import Parallel, delayed
from psycopg.errors import DeadlockDetected, LockNotAvailable

from app.accounts.sites import Site, site_by_id
from app.articles.identity import survivors
from app.articles.versions import stubs
from app.base.database import Connection, Lock, database_url, lock, transaction
from app.collect.inbox import SHARDS
from app.pageviews.changes import save_views
from app.pageviews.views import lock_views
from app.training.cluster import parallel

# Small, because the worker may be waiting for the same articles' sums.
BATCH_VIEWS = 2000
# Longer than the worker's, which tries again where this would fail its command or job.
STALL_SECONDS = 120

_OUTDATED = "FROM views WHERE site_id = %s AND thresholds_id <> %s AND trace IS NOT NULL"


def recompute(site: Site, progress: Callable[[int, int], None] = lambda done, total: None) -> int:
    """Apply the site's thresholds to the stored traces, and return how many views that took.

    Each view names the thresholds it was judged by, so an interrupted run goes on where it ended.
    """
    for shard in range(SHARDS):
        # A batch that is under way may have read the former thresholds.
        with transaction() as conn:
            lock(conn, Lock.INBOX_SHARD, shard)
    with transaction() as conn:
        query = f"SELECT day, count(*) {_OUTDATED} GROUP BY day ORDER BY day DESC"
        days = dict(conn.execute(query, [site.id, site.thresholds_id]).fetchall())
    done, total = 0, sum(days.values())
    with parallel():
        tasks = (delayed(_recompute_day)(database_url(), site.id, day) for day in days)
        for day in Parallel(return_as="generator_unordered", batch_size=1)(tasks):
            done += days[day]
            progress(done, total)
    return total


def _recompute_day(url: str, site_id: int, day: date) -> date:
    with transaction(url=url) as conn:
        rows = conn.execute(
            f"SELECT id {_OUTDATED} AND day = %s ORDER BY article_id",
            [site_id, site_by_id(conn, site_id).thresholds_id, day],
            binary=True,
        )
        ids = [row.id for row in rows]
    _restate(url, site_id, ids)
    return day


def restate_article(article_id: int) -> None:
    """Revise the views that a merge has moved, or whose text proved to be a stub or none."""
    with transaction() as conn:
        article = conn.execute("SELECT * FROM articles WHERE id = %s", [article_id]).fetchone()
        if article is None:
            return
        query = "SELECT DISTINCT version_id FROM article_sums WHERE article_id = %s"
        versions = {row.version_id for row in conn.execute(query, [article_id])}
        rows = conn.execute(
            """SELECT id FROM views WHERE article_id = %s AND trace IS NOT NULL AND (%s
               OR paywalled <> (paywall_declared OR coalesce(version_id = ANY(%s), false)))
               ORDER BY day""",
            [article_id, article.merged_into is not None, list(stubs(conn, versions))],
            binary=True,
        )
        ids = [row.id for row in rows]
    _restate(database_url(), article.site_id, ids)


def _restate(url: str, site_id: int, ids: Sequence[UUID]) -> None:
    start = 0
    while start < len(ids):
        # Either way, another transaction has been let through, and this batch comes again.
        with suppress(DeadlockDetected, LockNotAvailable):
            with transaction(patience=STALL_SECONDS, url=url) as conn:
                _restate_batch(conn, site_id, ids[start : start + BATCH_VIEWS])
            start += BATCH_VIEWS


def _restate_batch(conn: Connection, site_id: int, ids: Sequence[UUID]) -> None:
    stored = [view for view in lock_views(conn, site_id, ids) if view.trace]
    moved = survivors(conn, {view.article_id for view in stored if view.article_id})
    views = [view.copy() for view in stored]
    for view in views:
        view.article_id = moved.get(view.article_id or 0, view.article_id)
    save_views(conn, site_by_id(conn, site_id), views, stored)
