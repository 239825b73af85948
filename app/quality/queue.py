"""The articles that a rater should label next."""

from datetime import timedelta
from typing import Literal

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.catalogue import Article, articles_by_key, list_articles
from app.base.database import Connection
from app.reports.query import Query
from app.reports.usual import usual_rates

RECENT_DAYS = 30
WANTED_RATERS = 3
CANDIDATES = 1000

Reason = Literal["split", "unlabelled", "second_opinion"]


class QueuedArticle(BaseModel):
    """Others' verdicts are left out, so that each rater judges alone."""

    article: Article
    reason: Reason
    raters: int
    views: int = Field(description=f"In the last {RECENT_DAYS} days.")


class LabellingQueue(BaseModel):
    articles: list[QueuedArticle]
    labelled: int = Field(description="By this rater so far.")


def labelling_queue(conn: Connection, site: Site, rater: str, limit: int = 20) -> LabellingQueue:
    """Split votes, then the most read without a label, then those that have few raters."""
    rows = conn.execute(
        """SELECT article_id, count(quality) AS raters, bool_or(rater = %s) AS is_done,
                  avg(quality::int) = 0.5 AS is_split
           FROM labels WHERE site_id = %s GROUP BY article_id""",
        [rater, site.id],
    )
    labelled = {row.article_id: row for row in rows}
    recent = usual_rates(conn, site, Query().changed(first=site.today() - timedelta(RECENT_DAYS)))
    latest = (article.key for article in list_articles(conn, site, limit=CANDIDATES).articles)
    waiting: list[tuple[int, int, int, Reason, int]] = []
    for key in {*recent, *latest, *labelled}:
        row, views = labelled.get(key), recent[key].views if key in recent else 0
        if row and row.is_done:
            continue
        if not (row and row.raters):
            waiting.append((1, -views, -key, "unlabelled", 0))
        elif row.is_split:
            waiting.append((0, -views, -key, "split", row.raters))
        elif row.raters < WANTED_RATERS:
            waiting.append((2, -views, -key, "second_opinion", row.raters))
    first = sorted(waiting)[:limit]
    articles = articles_by_key(conn, site, [-entry[2] for entry in first])
    return LabellingQueue(
        articles=[
            QueuedArticle(article=articles[-key], reason=reason, raters=raters, views=-views)
            for _, views, key, reason, raters in first
        ],
        labelled=sum(row.is_done for row in labelled.values()),
    )
