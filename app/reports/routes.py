from typing import Annotated

import fastapi
from pydantic import Field

from app.accounts.access import Admin, Db, Viewer
from app.articles.path import ARTICLE_PATH, PathArticle
from app.reports import exports
from app.reports.attention import Attention, attention_by_position
from app.reports.breakdowns import Breakdown, BreakdownQuery, breakdown
from app.reports.catalogue import Grouping
from app.reports.first_day import FirstDay, first_day
from app.reports.levels import LevelTable, level_table
from app.reports.live import Live, LiveQuery, live
from app.reports.media import MediaEffects, media_effects
from app.reports.paragraphs import ParagraphReport, paragraph_signals
from app.reports.patterns import Patterns, reading_patterns
from app.reports.query import ComparedQuery, Query
from app.reports.rankings import (
    ArticleRanking,
    GroupRanking,
    RankingQuery,
    SortedQuery,
    rank_articles,
    rank_groups,
)
from app.reports.readers import Readers, daily_readers
from app.reports.series import Series, SeriesQuery, series
from app.reports.today import Today, today_and_yesterday
from app.reports.totals import Totals, totals
from app.reports.view_export import views_table
from app.transfer.downloads import download
from app.transfer.options import Format

router = fastapi.APIRouter(tags=["Reports"])

IN_URL = fastapi.Query()
Filters = Annotated[Query, IN_URL]


class ExportQuery(Query):
    format: Format = Format.CSV


class RankingExportQuery(SortedQuery, ExportQuery):
    pass


class ArticleExportQuery(RankingExportQuery):
    text: bool = Field(default=False, description="Add each article's text.")


@router.get("/reports/totals", summary="The figures of the site, or of a slice of it")
def get_totals(conn: Db, site: Viewer, query: Annotated[ComparedQuery, IN_URL]) -> Totals:
    return totals(conn, site, query)


@router.get("/reports/series", summary="Views by day or by hour")
def get_series(conn: Db, site: Viewer, query: Annotated[SeriesQuery, IN_URL]) -> Series:
    return series(conn, site, query)


@router.get("/reports/readers", summary="Different readers on each day")
def get_readers(conn: Db, site: Viewer, query: Annotated[ComparedQuery, IN_URL]) -> Readers:
    return daily_readers(conn, site, query)


@router.get("/reports/breakdown", summary="Figures by device, source, country and so on")
def get_breakdown(conn: Db, site: Viewer, query: Annotated[BreakdownQuery, IN_URL]) -> Breakdown:
    return breakdown(conn, site, query)


@router.get("/reports/articles", summary="Articles, ranked")
def get_articles(conn: Db, site: Viewer, query: Annotated[RankingQuery, IN_URL]) -> ArticleRanking:
    return rank_articles(conn, site, query)


@router.get("/reports/levels", summary="Time and reading at each level, with the ANOVA")
def get_levels(conn: Db, site: Viewer, query: Filters) -> LevelTable:
    return level_table(conn, site, query)


@router.get("/reports/attention", summary="Viewport time by position")
def get_attention(conn: Db, site: Viewer, query: Filters) -> Attention:
    return attention_by_position(conn, site, query)


@router.get("/reports/media", summary="The effect of images and videos")
def get_media(conn: Db, site: Viewer, query: Filters) -> MediaEffects:
    return media_effects(conn, site, query)


@router.get("/reports/patterns", summary="Reading patterns and their mix")
def get_patterns(conn: Db, site: Viewer, query: Filters) -> Patterns:
    return reading_patterns(conn, site, query)


@router.get("/reports/today", summary="Today and yesterday against a usual day")
def get_today(conn: Db, site: Viewer, query: Filters) -> Today:
    return today_and_yesterday(conn, site, query)


@router.get("/reports/live", summary="Who is reading what now")
def get_live(conn: Db, site: Viewer, query: Annotated[LiveQuery, IN_URL]) -> Live:
    return live(conn, site, query, query.limit)


@router.get(f"{ARTICLE_PATH}/live", summary="Where an article's readers are now")
def get_article_live(conn: Db, site: Viewer, article: PathArticle, query: Filters) -> Live:
    return live(conn, site, query, article=article)


@router.get(f"{ARTICLE_PATH}/paragraphs", summary="Where readers leave, reread and skip")
def get_paragraphs(conn: Db, site: Viewer, article: PathArticle, query: Filters) -> ParagraphReport:
    return paragraph_signals(conn, site, article, query)


@router.get(f"{ARTICLE_PATH}/first-day", summary="An article's first 24 hours against others'")
def get_first_day(conn: Db, site: Viewer, article: PathArticle, query: Filters) -> FirstDay:
    return first_day(conn, site, article, query)


@router.get("/exports/articles", summary="Download articles with their figures")
def export_articles(
    conn: Db, site: Viewer, query: Annotated[ArticleExportQuery, IN_URL]
) -> fastapi.Response:
    """All of them, read or not; with `sort`, `order` or `search`, those of that ranking."""
    is_ranked = not query.model_fields_set.isdisjoint({"sort", "order", "search"})
    make = exports.ranked_articles_table if is_ranked else exports.articles_table
    table = make(conn, site, query, query.text)
    return download(table, query.format, f"{site.domain}-articles")


# For admins alone, since a view may carry the site's own id of its reader.
@router.get("/exports/views", summary="Download single views")
def export_views(conn: Db, site: Admin, query: Annotated[ExportQuery, IN_URL]) -> fastapi.Response:
    return download(views_table(conn, site, query), query.format, f"{site.domain}-views")


def _add_routes_of(grouping: Grouping) -> None:
    @router.get(f"/reports/{grouping}", summary=f"{grouping.title()}, ranked")
    def get_ranking(conn: Db, site: Viewer, query: Annotated[RankingQuery, IN_URL]) -> GroupRanking:
        return rank_groups(conn, site, grouping, query)

    @router.get(f"/exports/{grouping}", summary=f"Download {grouping} with their figures")
    def export(
        conn: Db, site: Viewer, query: Annotated[RankingExportQuery, IN_URL]
    ) -> fastapi.Response:
        table = exports.groups_table(conn, site, grouping, query)
        return download(table, query.format, f"{site.domain}-{grouping}")


_add_routes_of("authors")
_add_routes_of("sections")
_add_routes_of("tags")
