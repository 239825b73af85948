"""How one article was read."""

from collections.abc import Sequence
from datetime import date
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.catalogue import Article
from app.articles.versions import align
from app.base.database import Connection
from app.pageviews.open_views import reading_now
from app.pageviews.sums import PackedByVersion, article_sums, with_merged
from models_core.intervals import wilson_interval
from models_core.reading import Level
from models_core.reading.totals import Total, Totals


class ArticleName(BaseModel):
    id: str
    url: str | None
    title: str | None


class LevelShare(BaseModel):
    views: int
    share: float | None
    interval: tuple[float, float] | None = Field(description="95%, by Wilson's method.")

    @classmethod
    def of(cls, views: int, total: int) -> Self:
        share = views / total if total else None
        return cls(views=views, share=share, interval=wilson_interval(views, total))


class Levels(BaseModel):
    bounce: LevelShare
    shallow: LevelShare
    deep: LevelShare
    complete: LevelShare

    @classmethod
    def of(cls, views: Sequence[int]) -> "Levels":
        """From the views at each `Level`."""
        total = sum(views)
        return cls(**{level.name.lower(): LevelShare.of(views[level], total) for level in Level})


class Mean(BaseModel):
    mean: float | None


class MeanAndMedian(Mean):
    median: float | None = Field(description="Within 2%.")


class RegionSeconds(BaseModel):
    header: float | None
    body: float | None
    comments: float | None


class Paragraph(BaseModel):
    index: int
    text: str | None = Field(description="Null until the article's text is known.")
    views: int = Field(description="Those whose version of the text had this paragraph.")
    seconds: float | None
    reached: float | None
    read: float | None


class Engagement(BaseModel):
    article: ArticleName
    views: int = Field(description="Ended views, without the paywalled ones unless asked for.")
    paywalled_views: int
    reading_now: int
    levels: Levels
    dwell_seconds: MeanAndMedian
    engaged_seconds: Mean
    read_share: Mean
    reading_ratio: Mean
    read_rate: float | None = Field(description="The share of deep and complete views.")
    finish_rate: float | None
    region_seconds: RegionSeconds
    paragraphs: list[Paragraph]


def article_engagement(
    conn: Connection,
    site: Site,
    article: Article,
    first_day: date | None = None,
    last_day: date | None = None,
    *,
    include_paywalled: bool = False,
) -> Engagement:
    article_ids = with_merged(conn, article.key)
    sums, paywalled = article_sums(conn, article_ids, first_day, last_day)
    if include_paywalled:
        for version_id, packed in paywalled.items():
            sums[version_id] += packed
    totals = _over_all_versions(sums)
    read = int(totals.levels[Level.DEEP :].sum())
    return Engagement(
        article=ArticleName(id=article.id, url=article.url, title=article.title),
        views=totals.views,
        paywalled_views=_over_all_versions(paywalled).views,
        reading_now=reading_now(conn, article_ids),
        levels=Levels.of(totals.levels.tolist()),
        dwell_seconds=MeanAndMedian(
            mean=totals.mean(Total.DWELL_MS), median=totals.median_dwell_seconds()
        ),
        engaged_seconds=Mean(mean=totals.mean(Total.ENGAGED_MS)),
        read_share=Mean(mean=totals.mean(Total.READ_SHARE)),
        reading_ratio=Mean(mean=totals.mean(Total.READING_RATIO)),
        read_rate=read / totals.views if totals.views else None,
        finish_rate=totals.mean(Total.FINISHED),
        region_seconds=RegionSeconds(
            header=totals.mean(Total.HEADER_MS),
            body=totals.mean(Total.BODY_MS),
            comments=totals.mean(Total.COMMENTS_MS),
        ),
        paragraphs=paragraph_figures(conn, article, sums),
    )


def _over_all_versions(sums: PackedByVersion) -> Totals:
    return Totals.unpack_without_paragraphs(totals for packed in sums.values() for totals in packed)


def paragraph_figures(conn: Connection, article: Article, sums: PackedByVersion) -> list[Paragraph]:
    """Today's paragraphs, each with the figures of every version that had it."""
    alignment = align(conn, article.key, [version_id for version_id in sums if version_id])
    views = np.zeros(len(alignment.paragraphs), np.int64)
    figures = np.zeros((len(views), 3), np.int64)
    for version_id, positions in alignment.positions.items():
        if version_id in sums:
            totals = Totals.unpack(sums[version_id])
            places = np.asarray(positions, np.int64)
            np.add.at(figures, places[places >= 0], totals.paragraphs[places >= 0])
            views[places[places >= 0]] += totals.views
    return [
        Paragraph(
            index=index,
            text=text,
            views=count,
            seconds=ms / 1000 / count if count else None,
            reached=reached / count if count else None,
            read=read / count if count else None,
        )
        for index, (text, count, (ms, reached, read)) in enumerate(
            zip(alignment.paragraphs, views.tolist(), figures.tolist(), strict=True)
        )
    ]
