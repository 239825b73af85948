"""One article: its text coloured by attention, and all else that is known of it."""

import time
from hashlib import sha256

from fastapi import APIRouter, Response

from app.articles.catalogue import get_article
from app.articles.editing import article_details, article_revisions
from app.dashboard.charts import Chart, Line
from app.dashboard.page import ThisPage
from app.links.article import article_links
from app.pageviews.engagement import Engagement, article_engagement
from app.prediction.expectations import with_prediction
from app.quality.article import article_quality
from app.reports.breakdowns import BreakdownQuery, breakdown
from app.reports.engagement import filtered_engagement
from app.reports.first_day import FirstDay, first_day
from app.reports.live import Live, live
from app.reports.paragraphs import paragraph_signals
from app.reports.query import ComparedQuery, Query
from app.reports.totals import totals

router = APIRouter()

HEAT_STEPS = 8
# What is usual, and the models, also change while nobody reads this article.
SETTLED_SECONDS = 300


@router.get("/ui/article")
def article_page(page: ThisPage) -> Response:
    conn, site = page.conn, page.site
    page.usual_days = "all"
    article = get_article(conn, site, page.get("id"))
    query = page.query(Query)
    readers = live(conn, site, query, article=article)
    state = _state(article_engagement(conn, site, article), readers)
    if page.request.headers.get("If-None-Match") == state:
        return Response(status_code=304)
    engagement = filtered_engagement(conn, site, article, query)
    longest = max((paragraph.seconds or 0 for paragraph in engagement.paragraphs), default=0)
    start = first_day(conn, site, article, query)
    response = page.show(
        "article.html",
        article=article_details(conn, site, article),
        engagement=with_prediction(conn, site, article, engagement),
        heat=[round(HEAT_STEPS * (p.seconds or 0) / (longest or 1)) for p in engagement.paragraphs],
        signals=paragraph_signals(conn, site, article, query),
        figures=totals(conn, site, page.query(ComparedQuery, article=article.id)).figures,
        audiences={
            by: breakdown(conn, site, page.query(BreakdownQuery, by=by, article=article.id)).rows
            for by in ("device", "source")
        },
        live=next(iter(readers.articles), None),
        first_day=start,
        first_day_chart=_first_day_chart(start),
        links=article_links(conn, site, article),
        quality=article_quality(conn, site, article),
        revisions=article_revisions(conn, article, limit=10).revisions,
    )
    response.headers["ETag"] = state
    return response


def _state(of_all_time: Engagement, readers: Live) -> str:
    """Quick to get. While it stays the same, a page that refreshes itself needs no reports."""
    known = of_all_time.model_dump_json() + readers.model_dump_json()
    return f'W/"{sha256(known.encode()).hexdigest()[:32]}-{time.time() // SETTLED_SECONDS:.0f}"'


def _first_day_chart(start: FirstDay) -> Chart:
    lines = [Line("This article", [hour.views for hour in start.hours])]
    if start.other_articles:
        lines.append(Line("A usual one", [hour.usual for hour in start.hours], "usual"))
    return Chart("Views in the first 24 hours", [f"{h.hour} h" for h in start.hours], lines)
