"""What is being read this minute, and how the day is going."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response

from app.accounts.access import Db, SiteParameter, Who
from app.dashboard.charts import Chart, Line
from app.dashboard.page import Page
from app.dashboard.rendering import redirect
from app.prediction.expectations import surprises
from app.prediction.serving import model_in_service
from app.reports.live import live
from app.reports.query import Query
from app.reports.rankings import RankingQuery, rank_articles
from app.reports.today import Today, today_and_yesterday

router = APIRouter()

LISTED = 8
JUDGED = 40
SURPRISES = 5


@router.get("/ui")
def now(request: Request, conn: Db, caller: Who, domain: SiteParameter = None) -> Response:
    if not caller.grants and caller.user and caller.user.is_owner:
        return redirect(request, "/ui/new-site")
    site, role = caller.grant(domain)
    days = today_and_yesterday(conn, site, Query())
    lately = RankingQuery(limit=JUDGED).changed(first=site.today() - timedelta(1))
    most_read = rank_articles(conn, site, lately).rows
    found = surprises(conn, site, [row.article.key for row in most_read])
    largest = sorted(found, key=lambda row: -abs(row.difference))[:SURPRISES]
    return Page(request, conn, caller, site, role).show(
        "now.html",
        live=live(conn, site, Query(), LISTED),
        days=days,
        chart=_by_hour(days),
        most_read=most_read[:LISTED],
        surprises=[row for row in found if row in largest],
        has_model=model_in_service(conn, site) is not None,
    )


def _by_hour(days: Today) -> Chart:
    hours = days.today.hours
    lines = [
        Line("Today", [hour.page_views for hour in hours], is_growing=True),
        Line("Yesterday", [hour.page_views for hour in days.yesterday.hours], "before"),
    ]
    if days.today.usual is not None:
        lines.append(Line("A usual day", [hour.usual for hour in hours], "usual"))
    return Chart("Page views by hour", [f"{hour.start:%H:%M}" for hour in hours], lines)
