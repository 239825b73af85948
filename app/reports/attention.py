"""Viewport time by position, overall and for each level."""

from typing import Self

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.figures import Reply, known
from app.reports.query import Query
from app.reports.sampling import Sample, SampleSize, sample_traces
from app.reports.selection import select
from models_core.reading import Level
from models_core.reading.measures import Flags, Floats
from models_core.reading.positions import Grid, viewport_seconds
from models_core.reading.traces import BODY
from models_core.statistics import Moments

BAND_PX = 100
PAGE_BANDS = 80
BODY_BANDS = 50
PIXELS = [(band + 0.5) * BAND_PX for band in range(PAGE_BANDS)]


class Curve(Reply):
    """A value for each position."""

    views: list[int]
    seconds: list[float | None] = Field(description="Mean viewport time.")
    standard_errors: list[float | None]

    @classmethod
    def of(cls, seconds: Floats, counted: Flags) -> Self:
        moments = Moments.of_columns(seconds, counted)
        return cls(
            views=moments.counts.tolist(),
            seconds=known(moments.means),
            standard_errors=known(moments.standard_errors),
        )


class Curves(Reply):
    positions: list[float]
    overall: Curve
    levels: dict[str, Curve]


class Attention(Reply):
    sample: SampleSize
    pixels: Curves = Field(description="From the top of the page.")
    shares: Curves = Field(description="Of the way from the body's first line to its last.")


def attention_by_position(conn: Connection, site: Site, query: Query) -> Attention:
    sample = sample_traces(conn, select(conn, site, query))
    traces = sample.traces
    shares = [(band + 0.5) / BODY_BANDS for band in range(BODY_BANDS)]
    page = Grid.of_page(traces, BAND_PX, PAGE_BANDS)
    has_body = traces.regions[:, BODY, 1] > 0
    return Attention(
        sample=sample.size,
        pixels=_curves(sample, page, PIXELS, np.ones(len(traces), bool)),
        shares=_curves(sample, Grid.of_body(traces, BODY_BANDS), shares, has_body),
    )


def _curves(sample: Sample, grid: Grid, positions: list[float], counted: Flags) -> Curves:
    seconds = viewport_seconds(sample.traces, sample.measures.stop_ms, grid)
    return Curves(
        positions=positions,
        overall=Curve.of(seconds, counted[:, None]),
        levels={
            level.name.lower(): Curve.of(
                seconds, (counted & (sample.measures.level == level))[:, None]
            )
            for level in Level
        },
    )
