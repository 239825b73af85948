"""Judges stored views again: after new thresholds, a merge, or news of an article's full text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from uuid import UUID

from joblib import Parallel, delayed
from psycopg.errors import DeadlockDetected

from app.accounts.sites import Site, site_by_id
from app.articles.identity import survivors
from app.articles.versions import stubs
from app.base.database import transaction
from app.pageviews.changes import save_views
from app.pageviews.views import lock_views
from app.training.cluster import parallel

# Small, because the worker may be waiting for the same articles' sums.
BATCH_VIEWS = 2000


def recompute(site: Site, progress: Callable[[int, int], None] = lambda done, total: None) -> int:
    """Apply the site's thresholds to the stored traces, and return how many views that changed.

    Each view names the thresholds it was judged by, so an interrupted run goes on where it ended.
    """
    with transaction() as conn:
        days = conn.execute(
            """SELECT day, count(*) FROM views
               WHERE site_id = %s AND thresholds_id <> %s AND trace IS NOT NULL
               GROUP BY day ORDER BY day DESC""",
            [site.id, site.thresholds_id],
        ).fetchall()
    done, total = 0, sum(row.count for row in days)
    with parallel():
        tasks = (delayed(_recompute_day)(site.id, row.day) for row in days)
        for views in Parallel(return_as="generator")(tasks):
            done += views
            progress(done, total)
    return done


def _recompute_day(site_id: int, day: date) -> int:
    with transaction() as conn:
        site = site_by_id(conn, site_id)
        rows = conn.execute(
            """SELECT id FROM views
               WHERE site_id = %s AND day = %s AND thresholds_id <> %s AND trace IS NOT NULL
               ORDER BY article_id""",
            [site.id, day, site.thresholds_id],
            binary=True,
        )
        ids = [row.id for row in rows]
    _restate(site_id, ids)
    return len(ids)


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
    _restate(article.site_id, ids)


def _restate(site_id: int, ids: Sequence[UUID]) -> None:
    start = 0
    while start < len(ids):
        try:
            _restate_batch(site_id, ids[start : start + BATCH_VIEWS])
        except DeadlockDetected:
            continue  # PostgreSQL has let the other transaction through.
        start += BATCH_VIEWS


def _restate_batch(site_id: int, ids: Sequence[UUID]) -> None:
    with transaction() as conn:
        stored = [view for view in lock_views(conn, site_id, ids) if view.trace]
        moved = survivors(conn, {view.article_id for view in stored if view.article_id})
        views = [
            replace(view, article_id=moved.get(view.article_id or 0, view.article_id))
            for view in stored
        ]
        save_views(conn, site_by_id(conn, site_id), views, stored)
