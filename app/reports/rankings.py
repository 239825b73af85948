"""Articles, authors, sections and tags, ranked."""

from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from app.accounts.sites import Site
from app.articles.catalogue import Article, articles_by_key
from app.base.database import Connection
from app.base.text import Text
from app.reports.adding import Floats, Sums, add_up
from app.reports.catalogue import Grouping, Members, by_article, members_of, with_merged
from app.reports.figures import Figures, Reply
from app.reports.layouts import BASIC_SUMS
from app.reports.paging import PagedQuery
from app.reports.query import Query
from app.reports.selection import Selection, select
from app.reports.usual import usual_by_cell
from models_core.intervals import wilson_bounds

FEWEST_RANKED_VIEWS = 20
# Sums of fractions vary in their last digits with the order in which they were added.
SCORE_DECIMALS = 9

Sort = Literal[
    "views",
    "reading_time",
    "dwell",
    "read_rate",
    "finish_rate",
    "read_rate_against_usual",
    "finish_rate_against_usual",
    "recirculation",
]
# What each sort adds up, what it divides that by, and what it is held against.
_SORTS: dict[Sort, tuple[str, str | None, str | None]] = {
    "views": ("views", None, None),
    "reading_time": ("dwell_ms", None, None),
    "dwell": ("dwell_ms", "views", None),
    "read_rate": ("read", "views", None),
    "finish_rate": ("finished", "views", None),
    "read_rate_against_usual": ("read", "views", "usual_read"),
    "finish_rate_against_usual": ("finished", "views", "usual_finished"),
    "recirculation": ("went_on", "followed", None),
}


class SortedQuery(Query):
    sort: Sort = "views"
    order: Literal["desc", "asc"] = "desc"
    search: Annotated[Text, Field(max_length=200)] = Field(
        default="", description="Words in the name, or in an article's title, URL or id."
    )


class RankingQuery(SortedQuery, PagedQuery):
    pass


class RankedArticle(Reply):
    article: Article
    figures: Figures
    previous: Figures | None


class RankedGroup(Reply):
    name: str
    articles: int = Field(description="Those with views.")
    figures: Figures
    previous: Figures | None


class ArticleRanking(Reply):
    rows: list[RankedArticle]
    total_rows: int
    next: str | None


class GroupRanking(Reply):
    rows: list[RankedGroup]
    total_rows: int
    next: str | None


def rank_articles(conn: Connection, site: Site, query: RankingQuery) -> ArticleRanking:
    selection = select(conn, site, query, query.search)
    found = figures_by_article(conn, selection)
    page, following = query.page_of(*_order(found, query), found.keys["article"])
    keys = found.keys["article"][page].tolist()
    articles = articles_by_key(conn, site, keys)
    before = _figures_before(conn, selection, keys) if query.compare else {}
    rows = [
        RankedArticle(
            article=articles[key], figures=Figures.of(found.row(row)), previous=before.get(key)
        )
        for key, row in zip(keys, page, strict=True)
    ]
    return ArticleRanking(rows=rows, total_rows=len(found), next=following)


def rank_groups(
    conn: Connection, site: Site, grouping: Grouping, query: RankingQuery
) -> GroupRanking:
    """An article with two authors, or two tags, counts in full for each."""
    selection = select(conn, site, query)
    articles = figures_by_article(conn, selection)
    keys, earlier = articles.keys["article"], None
    if query.compare:
        earlier = by_article(conn, site, add_up(conn, selection.before(), ["article"], BASIC_SUMS))
        keys = np.union1d(keys, earlier.keys["article"])
    members = members_of(conn, site, grouping, keys, query.search)
    now, before = members.add(articles), None if earlier is None else members.add(earlier)
    viewed = np.flatnonzero(now["page_views"])
    order = [*_order(now, query), np.array(members.names, object)]
    page, following = query.page_of(*(column[viewed] for column in order))
    rows = [
        RankedGroup(
            name=members.names[group],
            articles=int(now["articles"][group]),
            figures=Figures.of(now.row(group)),
            previous=None if before is None else Figures.of(before.row(group)),
        )
        for group in viewed[page]
    ]
    return GroupRanking(rows=rows, total_rows=len(viewed), next=following)


def figures_by_article(conn: Connection, selection: Selection) -> Sums:
    found = add_up(conn, selection, ["article"], BASIC_SUMS, usual_by_cell(conn, selection))
    return by_article(conn, selection.site, found)


def _figures_before(conn: Connection, selection: Selection, keys: list[int]) -> dict[int, Figures]:
    earlier = selection.narrowed(with_merged(conn, keys)).before()
    found = by_article(conn, selection.site, add_up(conn, earlier, ["article"], BASIC_SUMS))
    page = Members([""] * len(keys), np.arange(len(keys)), np.array(keys, np.int32))
    return dict(zip(keys, map(Figures.of, page.add(found).rows()), strict=True))


def ranked_rows(found: Sums, query: SortedQuery) -> NDArray[np.intp]:
    """All that have views, in order."""
    rows = np.lexsort(_order(found, query)[::-1])
    return rows[found["page_views"][rows] > 0]


def _order(found: Sums, query: SortedQuery) -> list[NDArray[Any]]:
    """Rates rank by the cautious end of their interval, and thin rows come after all others."""
    part, whole, against = _SORTS[query.sort]
    sign = -1 if query.order == "desc" else 1
    if whole is None:
        return [sign * found[part]]
    trials = np.maximum(found[whole], 1)
    score: Floats = found[part] / trials
    if query.sort != "dwell":
        score = wilson_bounds(found[part], trials)[sign > 0]
    if against in found.values:
        score = score - found[str(against)] / trials
    return [-np.minimum(found[whole], FEWEST_RANKED_VIEWS), sign * score.round(SCORE_DECIMALS)]
