from typing import Annotated

from fastapi import APIRouter, Depends, Query
from starlette.responses import StreamingResponse

from app.accounts.access import Admin, Db, Editor, Viewer, Who
from app.articles.path import ARTICLE_PATH, PathArticle
from app.quality import labels
from app.quality.agreement import LabelAnalysis, analyse_labels
from app.quality.article import ArticleQuality, article_quality
from app.quality.clicks import ClickAnalysis, analyse_clicks
from app.quality.effects import (
    BehaviourAnalysis,
    PreferenceAnalysis,
    analyse_behaviours,
    analyse_preferences,
)
from app.quality.feedback import feedback_table
from app.quality.headlines import Headlines, overpromising_headlines
from app.quality.labels import DEFAULT_RATER, ArticleLabels, Judgement, Label, Rater
from app.quality.period import Period
from app.quality.queue import LabellingQueue, labelling_queue
from app.reports.paging import PagedQuery
from app.reports.query import Day
from app.transfer.downloads import download
from app.transfer.options import Format

router = APIRouter(tags=["Quality"])

RATER_HELP = f"By default the user who is logged in, or `{DEFAULT_RATER}` for a token."


class NewLabel(Judgement, extra="forbid"):
    rater: Rater | None = None


async def _period(
    first: Annotated[Day | None, Query(alias="from")] = None,
    last: Annotated[Day | None, Query(alias="to", description="Inclusive.")] = None,
) -> Period:
    return Period(first, last)


async def _rater(
    caller: Who, rater: Annotated[Rater | None, Query(description=RATER_HELP)] = None
) -> str:
    return rater or (caller.user.email if caller.user else DEFAULT_RATER)


Days = Annotated[Period, Depends(_period)]
NamedRater = Annotated[str, Depends(_rater)]


@router.get(f"{ARTICLE_PATH}/quality", summary="An article's quality, from how it is read")
def get_quality(conn: Db, site: Viewer, article: PathArticle) -> ArticleQuality:
    return article_quality(conn, site, article)


@router.get(f"{ARTICLE_PATH}/labels", summary="Editors' labels and the majority's verdict")
def get_labels(conn: Db, site: Viewer, article: PathArticle) -> ArticleLabels:
    return labels.article_labels(conn, site, article)


@router.put(f"{ARTICLE_PATH}/labels", summary="Set one rater's label")
def put_label(
    conn: Db, site: Editor, article: PathArticle, rater: NamedRater, given: NewLabel
) -> ArticleLabels:
    label = Label.model_validate(dict(given) | {"rater": given.rater or rater})
    return labels.put_label(conn, site, article, label)


@router.delete(f"{ARTICLE_PATH}/labels", summary="Remove one rater's label")
def delete_label(conn: Db, site: Editor, article: PathArticle, rater: NamedRater) -> ArticleLabels:
    return labels.delete_label(conn, site, article, rater)


@router.get("/quality/queue", summary="The articles to label next")
def get_queue(
    conn: Db, site: Editor, rater: NamedRater, limit: Annotated[int, Query(ge=1, le=200)] = 20
) -> LabellingQueue:
    return labelling_queue(conn, site, rater, limit)


@router.get("/quality/headlines", summary="Headlines that over-promise")
def get_headlines(conn: Db, site: Viewer, query: Annotated[PagedQuery, Query()]) -> Headlines:
    return overpromising_headlines(conn, site, query)


@router.get("/quality/clicks", summary="Click rates by quality, position, interest and neighbour")
def get_clicks(conn: Db, site: Viewer, period: Days) -> ClickAnalysis:
    return analyse_clicks(conn, site, period)


@router.get("/quality/behaviours", summary="The six behaviours by quality and preference")
def get_behaviours(conn: Db, site: Viewer, period: Days) -> BehaviourAnalysis:
    return analyse_behaviours(conn, site, period)


@router.get("/quality/preferences", summary="Preference by phase, quality and topic interest")
def get_preferences(conn: Db, site: Viewer, period: Days) -> PreferenceAnalysis:
    return analyse_preferences(conn, site, period)


@router.get("/quality/labels", summary="Agreement of editors and readers, and title persuasion")
def get_label_analysis(conn: Db, site: Viewer) -> LabelAnalysis:
    return analyse_labels(conn, site)


@router.get(
    "/exports/feedback",
    summary="A row for each reading, with its like-probability",
    response_class=StreamingResponse,
)
def export_feedback(
    conn: Db,
    site: Admin,
    since: Annotated[str | None, Query(description="An earlier cursor, or a time.")] = None,
    file_format: Annotated[Format, Query(alias="format")] = Format.CSV,
) -> StreamingResponse:
    """The header `Readgauge-Cursor`, like the last row, holds the cursor that continues it."""
    table, cursor = feedback_table(conn, site, since)
    response = download(table, file_format, f"{site.domain}-feedback")
    response.headers["Readgauge-Cursor"] = cursor
    return response
