"""The paragraphs of one article at which readers leave, reread or skip."""

from typing import Any

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.articles.catalogue import Article
from app.articles.versions import Alignment, align
from app.base.database import Connection
from app.reports.catalogue import with_merged
from app.reports.figures import Rate, Reply, mean
from app.reports.query import Query
from app.reports.sampling import Sample, SampleSize, sample_traces
from app.reports.selection import select
from models_core.reading.departures import Survival, departures, skips
from models_core.reading.measures import Longs

BASELINE_VIEWS = 3000
FEWEST_BASELINE_VIEWS = 30
# To stand out, a rate's whole interval must clear the usual one by these margins.
FEWEST_VIEWS = 5
FACTOR = 1.25
POINTS = 0.01


class ParagraphSignals(Reply):
    index: int
    text: str | None
    left: Rate = Field(description="Of those who got here. Usual: other articles at this depth.")
    reread: Rate = Field(description="Of those who saw it. Usual: this article's median.")
    skipped: Rate = Field(description="Of those who read a later one. Usual: the same median.")


class ParagraphReport(Reply):
    sample: SampleSize
    paragraphs: list[ParagraphSignals]
    leave_at: list[int] = Field(description="Indexes of those that stand out, the most first.")
    reread: list[int]
    skipped: list[int]


def paragraph_signals(
    conn: Connection, site: Site, article: Article, query: Query
) -> ParagraphReport:
    sample = sample_traces(conn, select(conn, site, query, keys=[article.key]))
    traces, measures = sample.traces, sample.measures
    alignment = align(conn, article.key, set(filter(None, sample.versions)))
    places = _places(sample, alignment)

    def add(values: Any) -> list[float]:
        kept = places >= 0
        return np.bincount(places[kept], values[kept], len(alignment.paragraphs)).tolist()

    others = _other_articles(conn, site, article, query)
    leaving = departures(traces, measures, Survival.of(others.traces, others.measures))
    arrived = add(leaving.arrived)
    left = _rates(add(leaving.left), arrived)
    if len(others.traces) >= FEWEST_BASELINE_VIEWS:
        for rate, expected, views in zip(left, add(leaving.usual_chance), arrived, strict=True):
            rate.usual = mean(expected, views)
    went_past, passed_over = skips(traces, measures)
    reread = _against_median(add(measures.paragraph_visits > 1), add(measures.paragraph_reached))
    skipped = _against_median(add(passed_over), add(went_past))
    return ParagraphReport(
        sample=sample.size,
        paragraphs=[
            ParagraphSignals(index=i, text=text, left=left[i], reread=reread[i], skipped=skipped[i])
            for i, text in enumerate(alignment.paragraphs)
        ],
        leave_at=_standing_out(left),
        reread=_standing_out(reread),
        skipped=_standing_out(skipped),
    )


def _other_articles(conn: Connection, site: Site, article: Article, query: Query) -> Sample:
    """The same audience on the site's other pages of this kind."""
    audience = select(conn, site, query.of_audience().changed(kind=[article.kind]))
    own = with_merged(conn, [article.key]).tolist()
    return sample_traces(conn, audience.recent(conn), BASELINE_VIEWS, but_for=own)


def _places(sample: Sample, alignment: Alignment) -> Longs:
    """For each paragraph of each view, its index in today's text, or -1."""
    paragraphs = sample.traces.paragraphs
    places = np.full(len(paragraphs.rows), -1)
    versions = np.array([version or 0 for version in sample.versions], np.int64)
    of_rows = versions[paragraphs.views]
    for version, positions in alignment.positions.items():
        places[of_rows == version] = np.tile(positions, np.count_nonzero(versions == version))
    return places


def _rates(hits: list[float], trials: list[float]) -> list[Rate]:
    return [Rate.of(int(part), int(whole)) for part, whole in zip(hits, trials, strict=True)]


def _against_median(hits: list[float], trials: list[float]) -> list[Rate]:
    rates = _rates(hits, trials)
    if shares := [rate.share for rate in rates if rate.share is not None]:
        median = float(np.median(shares))
        for rate in rates:
            rate.usual = median
    return rates


def _standing_out(rates: list[Rate]) -> list[int]:
    excess = {
        index: rate.interval[0] - rate.usual * FACTOR - POINTS
        for index, rate in enumerate(rates)
        if rate.interval and rate.usual is not None and rate.views >= FEWEST_VIEWS
    }
    return sorted((index for index in excess if excess[index] > 0), key=lambda i: -excess[i])
