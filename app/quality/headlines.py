"""Headlines that over-promise: clicked more than their position explains, and read less."""

from datetime import date
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.catalogue import Article, articles_by_key
from app.base.database import Connection
from app.quality.cells import teaser_cells
from app.quality.period import Period
from app.reports.paging import PagedQuery
from app.reports.usual import UsualRates, usual_rates
from models_core.intervals import wilson_interval

# With enough views any difference is significant, so it must also be worth an editor's time.
MIN_LIFT = 1.1
MAX_SHARE_OF_USUAL = 0.9
MOST_SHOWN = 200
# Intervals on fewer promise too much: one click on a teaser that was seen once clears any rate.
MIN_CLICKS = 5
MIN_IMPRESSIONS = 20


class _Teasers(NamedTuple):
    shown: float
    clicks: float
    expected: float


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
    score: float = Field(description="Lift in clicks times shortfall in reading; 0 if not listed.")


class Headlines(BaseModel):
    headlines: list[Headline]
    all: list[Headline] = Field(
        description=f"For comparison, the {MOST_SHOWN} most shown that have views and "
        f"{MIN_IMPRESSIONS} impressions, listed or not."
    )
    articles_with_teasers: int
    since: date | None = Field(description="The first day, if earlier ones were left out.")
    next: str | None


def overpromising_headlines(conn: Connection, site: Site, query: PagedQuery) -> Headlines:
    """Both must hold at the cautious end of a 95% interval. Filters choose among the views."""
    cells = teaser_cells(conn, site, Period(query.first, query.last))
    keys, rows = np.unique(cells.article.astype(int), return_inverse=True)
    sums = (np.bincount(rows, part) for part in (cells.impressions, cells.clicks, cells.expected))
    teasers = {
        key: _Teasers(*row) for key, *row in zip(keys.tolist(), *sums, strict=True) if key > 0
    }
    same_days = query.changed(first=cells.since or query.first)
    reading = usual_rates(conn, site, same_days, teasers) if teasers else {}
    scores = {key: _score(teasers[key], reading[key]) for key in sorted(teasers.keys() & reading)}
    flagged = np.array(list(filter(scores.get, scores)), int)
    listed, following = query.page_of(np.array([-scores[key] for key in flagged]), flagged)
    page = flagged[listed].tolist()
    comparable = (key for key in scores if scores[key] or teasers[key].shown >= MIN_IMPRESSIONS)
    most_shown = sorted(comparable, key=lambda key: -teasers[key].shown)[:MOST_SHOWN]
    articles = articles_by_key(conn, site, [*page, *most_shown])
    overall = cells.clicks.sum() / max(cells.impressions.sum(), 1)

    def headline(key: int) -> Headline:
        shown, clicks, expected = teasers[key]
        return Headline(
            article=articles[key],
            impressions=int(shown),
            clicks=int(clicks),
            expected_clicks=expected,
            click_rate=clicks / shown,
            corrected_click_rate=min(overall * clicks / expected, 1) if expected else 0,
            views=reading[key].views,
            read_rate=reading[key].read_rate,
            usual_read_rate=reading[key].usual_read_rate,
            score=scores[key],
        )

    return Headlines(
        headlines=[headline(key) for key in page],
        all=[headline(key) for key in most_shown],
        articles_with_teasers=len(teasers),
        since=cells.since,
        next=following,
    )


def _score(teasers: _Teasers, rates: UsualRates) -> float:
    shown, clicks, expected = teasers
    read, usual = rates.read_rate, rates.usual_read_rate
    if clicks < MIN_CLICKS or clicks <= MIN_LIFT * expected or read >= MAX_SHARE_OF_USUAL * usual:
        return 0
    lift = _bounds(clicks, shown)[0] * shown / expected
    shortfall = usual - _bounds(read * rates.views, rates.views)[1]
    return lift * shortfall if lift > 1 and shortfall > 0 else 0


def _bounds(hits: float, trials: float) -> tuple[float, float]:
    return wilson_interval(hits, trials) or (0, 1)
