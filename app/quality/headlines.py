"""Headlines that over-promise: clicked more than their position explains, and read less."""

from datetime import date

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.catalogue import Article, articles_by_key
from app.base.database import Connection
from app.quality.cells import teaser_cells
from app.quality.period import Period
from app.reports.paging import PagedQuery
from app.reports.usual import usual_rates
from models_core.intervals import wilson_interval

# With enough views any difference is significant, so it must also be worth an editor's time.
MIN_LIFT = 1.1
MAX_SHARE_OF_USUAL = 0.9


class Headline(BaseModel):
    article: Article
    impressions: int
    clicks: int
    expected_clicks: float = Field(description="From its teasers' positions alone.")
    click_rate: float
    corrected_click_rate: float = Field(description="As if it had stood in average positions.")
    views: int
    read_rate: float
    usual_read_rate: float = Field(description="For such a piece, with the same audience.")
    score: float = Field(description="Lift in clicks times shortfall in reading, both at least.")


class Headlines(BaseModel):
    headlines: list[Headline]
    articles_with_teasers: int
    since: date | None = Field(description="The first day, if earlier ones were left out.")
    next: str | None


def overpromising_headlines(conn: Connection, site: Site, query: PagedQuery) -> Headlines:
    """Both must hold at the cautious end of a 95% interval. Filters choose among the views."""
    cells = teaser_cells(conn, site, Period(query.first, query.last))
    keys, rows = np.unique(cells.article.astype(int), return_inverse=True)
    sums = (np.bincount(rows, part) for part in (cells.impressions, cells.clicks, cells.expected))
    drawing = {
        key: (shown, clicks, expected, lift)
        for key, shown, clicks, expected in zip(keys.tolist(), *map(list, sums), strict=True)
        if key > 0
        and clicks > MIN_LIFT * expected
        and (lift := _bounds(clicks, shown)[0] * shown / expected) > 1
    }
    same_days = query.changed(first=cells.since or query.first)
    reading = usual_rates(conn, site, same_days, drawing) if drawing else {}
    scores = {
        key: drawing[key][3] * shortfall
        for key, rates in reading.items()
        if key in drawing
        and rates.read_rate < MAX_SHARE_OF_USUAL * rates.usual_read_rate
        and (shortfall := _shortfall(rates.views, rates.read_rate, rates.usual_read_rate)) > 0
    }
    page, following = query.page_of(np.array(sorted(scores, key=lambda key: (-scores[key], key))))
    articles = articles_by_key(conn, site, page)

    def headline(key: int) -> Headline:
        shown, clicks, expected, _ = drawing[key]
        overall = cells.clicks.sum() / cells.impressions.sum()
        return Headline(
            article=articles[key],
            impressions=shown,
            clicks=clicks,
            expected_clicks=expected,
            click_rate=clicks / shown,
            corrected_click_rate=min(overall * clicks / expected, 1),
            views=reading[key].views,
            read_rate=reading[key].read_rate,
            usual_read_rate=reading[key].usual_read_rate,
            score=scores[key],
        )

    return Headlines(
        headlines=[headline(key) for key in page],
        articles_with_teasers=(keys > 0).sum(),
        since=cells.since,
        next=following,
    )


def _shortfall(views: int, read_rate: float, usual: float) -> float:
    return usual - _bounds(read_rate * views, views)[1]


def _bounds(hits: float, trials: float) -> tuple[float, float]:
    return wilson_interval(hits, trials) or (0, 1)
