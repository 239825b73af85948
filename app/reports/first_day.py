"""An article's first 24 hours against those of the articles before it."""

from datetime import UTC, datetime, timedelta

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.articles.catalogue import Article
from app.base.database import Connection
from app.reports.adding import add_up
from app.reports.catalogue import surviving
from app.reports.figures import Figures, Reply
from app.reports.layouts import BASIC_SUMS
from app.reports.query import Query
from app.reports.scanning import HOURS
from app.reports.selection import select

PEERS_FROM = timedelta(days=30)


class Hour(Reply):
    """Views so far, at the end of this hour."""

    hour: int
    views: int | None = Field(description="Null for an hour that has not begun.")
    usual: float | None = Field(description="The other articles' median.")
    usual_range: tuple[float, float] | None = Field(description="Their quartiles.")


class FirstDay(Reply):
    start: datetime = Field(description="When it was published, or else first seen.")
    other_articles: int = Field(
        description="Those of the 30 days before, with views in a full first day."
    )
    ahead_of: float | None = Field(description="The share with fewer views at the same age.")
    hours: list[Hour]
    figures: Figures
    others: Figures


def first_day(conn: Connection, site: Site, article: Article, query: Query) -> FirstDay:
    """The query's dates are not used. Its filters on articles choose the others."""
    start, now = article.published or article.first_seen, datetime.now(UTC)
    day = timedelta(hours=HOURS)
    query = query.changed(
        first=site.day_of(start - PEERS_FROM), last=site.day_of(start + day), first_24_hours=True
    )
    own = select(conn, site, query.of_audience().changed(first_24_hours=True), keys=[article.key])
    peers = select(conn, site, query, begun_between=(start - PEERS_FROM, min(start, now - day)))
    assert peers.articles is not None
    peers = peers.narrowed(peers.articles[surviving(conn, site, peers.articles) != article.key])

    mine = add_up(conn, own, ["age_in_hours"], BASIC_SUMS)
    so_far = mine.regrouped(mine.keys["age_in_hours"], HOURS)["views"].cumsum()
    theirs = add_up(conn, peers, ["article", "age_in_hours"], [])
    keys, rows = np.unique(surviving(conn, site, theirs.keys["article"]), return_inverse=True)
    cells = theirs.regrouped(rows * HOURS + theirs.keys["age_in_hours"], len(keys) * HOURS)
    curves = cells["views"].reshape(-1, HOURS).cumsum(axis=1)
    quartiles = np.quantile(curves, [0.25, 0.5, 0.75], axis=0).T.tolist() if len(keys) else None

    age = min((now - start) // timedelta(hours=1), HOURS)
    ahead_of = (
        float(np.mean(curves[:, age - 1] < so_far[age - 1])) if quartiles and age > 0 else None
    )
    return FirstDay(
        start=start,
        other_articles=len(keys),
        ahead_of=ahead_of,
        hours=[
            Hour(
                hour=hour + 1,
                views=int(so_far[hour]) if hour <= max(age, 0) else None,
                usual=quartiles[hour][1] if quartiles else None,
                usual_range=quartiles[hour][::2] if quartiles else None,
            )
            for hour in range(HOURS)
        ],
        figures=Figures.of(mine.total()),
        others=Figures.of(add_up(conn, peers, [], BASIC_SUMS).total()),
    )
