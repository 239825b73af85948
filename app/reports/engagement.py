"""An article's engagement under filters, which its own sums cannot give."""

from collections import defaultdict

import numpy as np

from app.accounts.sites import Site
from app.articles.catalogue import Article
from app.base.database import Connection
from app.pageviews.engagement import (
    ArticleName,
    Engagement,
    Levels,
    Mean,
    MeanAndMedian,
    Paragraph,
    RegionSeconds,
    article_engagement,
    paragraph_figures,
)
from app.pageviews.sums import PackedByVersion
from app.reports.adding import add_up
from app.reports.figures import Figures, mean
from app.reports.layouts import BASIC_SUMS
from app.reports.live import count_open
from app.reports.query import Query
from app.reports.sampling import sample_traces
from app.reports.selection import Selection, select
from models_core.reading.totals import packed_totals


def filtered_engagement(conn: Connection, site: Site, article: Article, query: Query) -> Engagement:
    """Under filters, paragraphs rest on a sample: each one's `views` says of how many."""
    if not query.has_filters:
        return article_engagement(
            conn, site, article, query.first, query.last, include_paywalled=query.include_paywalled
        )
    selection = select(conn, site, query, keys=[article.key])
    regions = {name: f"{name}_seconds_1" for name in RegionSeconds.model_fields}
    found = add_up(conn, selection, ["dwell"], [*BASIC_SUMS, *regions.values()])
    total = found.total()
    figures = Figures.of(total)
    median_ms = _median(found.keys["dwell"], found["views"]) if figures.views else None
    return Engagement(
        article=ArticleName(id=article.id, url=article.url, title=article.title),
        views=figures.views,
        paywalled_views=figures.paywalled_views,
        reading_now=count_open(conn, selection),
        levels=Levels.of([rate.views for _, rate in figures.levels]),
        dwell_seconds=MeanAndMedian(
            mean=figures.dwell_seconds, median=median_ms and median_ms / 1000
        ),
        engaged_seconds=Mean(mean=figures.engaged_seconds),
        read_share=Mean(mean=figures.read_share),
        reading_ratio=Mean(mean=figures.reading_ratio),
        read_rate=figures.read_rate.share,
        finish_rate=figures.finish_rate.share,
        region_seconds=RegionSeconds(
            **{name: mean(total[column], figures.views) for name, column in regions.items()}
        ),
        paragraphs=_paragraphs(conn, article, selection),
    )


def _median(values: np.ndarray, counts: np.ndarray) -> float:
    return float(np.median(np.repeat(values, counts.astype(np.int64))))


def _paragraphs(conn: Connection, article: Article, selection: Selection) -> list[Paragraph]:
    sample = sample_traces(conn, selection)
    packed = packed_totals(sample.traces, sample.measures, [1] * len(sample.traces))
    by_version: PackedByVersion = defaultdict(list)
    for version, totals in zip(sample.versions, packed, strict=True):
        by_version[version or 0].append(totals)
    return paragraph_figures(conn, article, by_version)
