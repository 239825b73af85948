"""A click is not a like: headlines, clicks, answers, and editors' labels."""

from fastapi import APIRouter, Response

from app.accounts.roles import Role
from app.articles.editing import article_details
from app.dashboard.charts import Chart, Line, round_top
from app.dashboard.page import Page, ThisPage
from app.dashboard.wording import percent
from app.quality.agreement import analyse_labels
from app.quality.clicks import ClickAnalysis, analyse_clicks
from app.quality.effects import analyse_behaviours, analyse_preferences
from app.quality.headlines import overpromising_headlines
from app.quality.labels import DEFAULT_RATER, Judgement
from app.quality.period import Period
from app.quality.queue import labelling_queue
from app.reports.paging import PagedQuery
from app.reports.query import Query

router = APIRouter(prefix="/ui/quality")

CHARTED_POSITIONS = 20
QUEUE_LENGTH = 200


@router.get("")
def headlines(page: ThisPage) -> Response:
    found = overpromising_headlines(page.conn, page.site, page.query(PagedQuery, "cursor"))
    top = round_top(max((row.corrected_click_rate for row in found.all), default=0))
    return page.show("quality/headlines.html", found=found, top=top)


@router.get("/clicks")
def clicks(page: ThisPage) -> Response:
    found = analyse_clicks(page.conn, page.site, _period(page))
    surfaces = dict.fromkeys(row.surface for row in found.by_position)
    charts = {surface: _by_position(found, surface) for surface in surfaces}
    return page.show("quality/clicks.html", found=found, charts=charts)


@router.get("/behaviour")
def behaviour(page: ThisPage) -> Response:
    found = analyse_behaviours(page.conn, page.site, _period(page))
    return page.show("quality/behaviour.html", found=found)


@router.get("/survey")
def survey(page: ThisPage) -> Response:
    found = analyse_preferences(page.conn, page.site, _period(page))
    return page.show("quality/survey.html", found=found)


@router.get("/agreement")
def agreement(page: ThisPage) -> Response:
    return page.show("quality/agreement.html", found=analyse_labels(page.conn, page.site))


@router.get("/label")
def label(page: ThisPage) -> Response:
    page.require(Role.EDITOR)
    rater = page.caller.user.email if page.caller.user else DEFAULT_RATER
    queue = labelling_queue(page.conn, page.site, rater, QUEUE_LENGTH)
    skipped = int(page.choice("skip", *map(str, range(QUEUE_LENGTH + 1))))
    due = next(iter(queue.articles[skipped:]), None)
    return page.show(
        "quality/label.html",
        queue=queue,
        due=due,
        article=due and article_details(page.conn, page.site, due.article),
        skipped=skipped,
        aspects=Judgement.model_fields,
    )


def _period(page: Page) -> Period:
    query = page.query(Query)
    return Period(query.first, query.last)


def _by_position(found: ClickAnalysis, surface: str) -> Chart:
    rows = [row for row in found.by_position if row.surface == surface][:CHARTED_POSITIONS]
    lines = [
        Line(name, rates, style)
        for name, field, style in (
            ("All articles", "all", "overall"),
            ("High quality", "high", "main"),
            ("Low quality", "low", "before"),
        )
        if any(rates := [getattr(row, field).rate for row in rows])
    ]
    return Chart("Click rate by position", [f"No. {row.position}" for row in rows], lines, percent)
