"""The site's figures for a period, with its articles, authors, sections or tags ranked."""

from datetime import UTC, datetime
from typing import cast, get_args

from fastapi import APIRouter, Response

from app.articles.catalogue import list_articles
from app.dashboard.charts import Chart, Line
from app.dashboard.page import Page, ThisPage
from app.dashboard.wording import count, day, duration, percent
from app.reports.breakdowns import BreakdownQuery, breakdown
from app.reports.catalogue import Grouping
from app.reports.query import ComparedQuery
from app.reports.rankings import RankingQuery, rank_articles, rank_groups
from app.reports.readers import daily_readers
from app.reports.series import SeriesQuery, series
from app.reports.totals import totals

router = APIRouter()

ROWS = 25
PLOTTED = {
    "views": ("Article views", count),
    "page_views": ("Page views", count),
    "dwell_seconds": ("Time per view", duration),
    "read_rate": ("Read rate", percent),
    "finish_rate": ("Finish rate", percent),
}
ORIGINS = ("source", "referrer", "campaign")
AUDIENCES = ("device", "country", "segment", "kind")


@router.get("/ui/articles")
def rankings(page: ThisPage) -> Response:
    conn, site = page.conn, page.site
    by = page.choice("by", "articles", *get_args(Grouping))
    asked = page.query(RankingQuery, "sort", "order", "search", "cursor", limit=ROWS)
    ranking = (
        rank_articles(conn, site, asked)
        if by == "articles"
        else rank_groups(conn, site, cast(Grouping, by), asked)
    )
    unread = []
    if by == "articles" and not ranking.rows and not page.filters:
        unread = list_articles(conn, site, limit=ROWS, search=asked.search or None).articles
    query = page.query(ComparedQuery)
    plotted = page.choice("plot", *PLOTTED)
    return page.show(
        "rankings.html",
        by=by,
        asked=asked,
        ranking=ranking,
        unread=unread,
        totals=totals(conn, site, query),
        readers=daily_readers(conn, site, query),
        plots=PLOTTED,
        plotted=plotted,
        chart=_over_time(page, plotted),
        panels=[_panel(page, "origin", ORIGINS), _panel(page, "audience", AUDIENCES)],
    )


def _over_time(page: Page, figure: str) -> Chart:
    dates = page.dates
    is_one_day = "from" in dates and dates["from"] == dates.get("to")
    query = page.query(SeriesQuery, interval="hour" if is_one_day else "day")
    found = series(page.conn, page.site, query)
    name, format = PLOTTED[figure]
    now = datetime.now(UTC)
    values = [getattr(point, figure) if point.start <= now else None for point in found.points]
    lines = [Line(name, values, is_growing=not query.last or query.last >= page.site.today())]
    if found.previous:
        before = [getattr(point, figure) for point in found.previous]
        lines.append(Line("The period before", before, "before"))
    labels = [f"{p.start:%H:%M}" if is_one_day else day(p.start, year=False) for p in found.points]
    return Chart(f"{name} over time", labels, lines, format)


def _panel(page: Page, name: str, dimensions: tuple[str, ...]) -> dict[str, object]:
    chosen = page.choice(name, *dimensions)
    rows = breakdown(page.conn, page.site, page.query(BreakdownQuery, by=chosen, limit=10)).rows
    return {"name": name, "dimensions": dimensions, "chosen": chosen, "rows": rows}
