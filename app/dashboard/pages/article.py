"""One article: its text coloured by attention, and all else that is known of it."""

from fastapi import APIRouter, Response

from app.articles.catalogue import get_article
from app.articles.editing import article_details, article_revisions
from app.dashboard.charts import Chart, Line
from app.dashboard.page import ThisPage
from app.links.article import article_links
from app.prediction.expectations import with_prediction
from app.quality.article import article_quality
from app.reports.breakdowns import BreakdownQuery, breakdown
from app.reports.engagement import filtered_engagement
from app.reports.first_day import FirstDay, first_day
from app.reports.live import live
from app.reports.paragraphs import paragraph_signals
from app.reports.query import ComparedQuery, Query
from app.reports.totals import totals

router = APIRouter()

HEAT_STEPS = 8


@router.get("/ui/article")
def article_page(page: ThisPage) -> Response:
    conn, site = page.conn, page.site
    page.usual_days = "all"
    article = get_article(conn, site, page.get("id"))
    query = page.query(Query)
    engagement = filtered_engagement(conn, site, article, query)
    longest = max((paragraph.seconds or 0 for paragraph in engagement.paragraphs), default=0)
    start = first_day(conn, site, article, query)
    return page.show(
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
        live=next(iter(live(conn, site, article=article).articles), None),
        first_day=start,
        first_day_chart=_first_day_chart(start),
        links=article_links(conn, site, article),
        quality=article_quality(conn, site, article),
        revisions=article_revisions(conn, article, limit=10).revisions,
    )


def _first_day_chart(start: FirstDay) -> Chart:
    lines = [Line("This article", [hour.views for hour in start.hours])]
    if start.other_articles:
        lines.append(Line("A usual one", [hour.usual for hour in start.hours], "usual"))
    return Chart("Views in the first 24 hours", [f"{h.hour} h" for h in start.hours], lines)
