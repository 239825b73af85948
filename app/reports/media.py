"""Whether readers stay longer where a page has an image or a video."""

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.attention import BAND_PX, PAGE_BANDS, PIXELS, Curve
from app.reports.figures import Reply, mean
from app.reports.query import Query
from app.reports.sampling import SampleSize, sample_traces
from app.reports.selection import select
from models_core.reading.measures import Floats
from models_core.reading.positions import Grid, has_media, opens_with_media, viewport_seconds
from models_core.reading.traces import IMAGE, VIDEO
from models_core.statistics import density, kolmogorov_smirnov

DENSITY_POINTS = 100


class FirstScreen(Reply):
    views: int
    mean_seconds: float | None
    density: list[float] | None = Field(description="At each of `first_screen_seconds`.")


class KolmogorovSmirnov(Reply):
    d: float
    p: float


class Condition(Reply):
    by_position: Curve = Field(description="Of the views whose page was like this at that spot.")
    first_screen: FirstScreen = Field(description="Of the views whose first screen was like this.")


class Effect(Condition):
    test: KolmogorovSmirnov | None = Field(description="First-screen time, against `without`.")


class MediaEffects(Reply):
    sample: SampleSize
    positions: list[float] = Field(description="Pixels from the top of the page.")
    first_screen_seconds: list[float]
    without: Condition = Field(description="Neither image nor video.")
    image: Effect = Field(description="An image and no video.")
    video: Effect


def media_effects(conn: Connection, site: Site, query: Query) -> MediaEffects:
    sample = sample_traces(conn, select(conn, site, query))
    traces, stop_ms = sample.traces, sample.measures.stop_ms
    page = Grid.of_page(traces, BAND_PX, PAGE_BANDS)
    seconds = viewport_seconds(traces, stop_ms, page)
    at_first = viewport_seconds(traces, stop_ms, Grid.of_first_screen(traces))[:, 0]
    longest = np.quantile(at_first, 0.99) if len(traces) else 0
    points = np.linspace(0, max(longest, 10), DENSITY_POINTS)

    image, video = (has_media(traces, kind, page) for kind in (IMAGE, VIDEO))
    opens_image, opens_video = (opens_with_media(traces, kind) for kind in (IMAGE, VIDEO))
    plain = at_first[~opens_image & ~opens_video]

    def effect(curve: Curve, first_seconds: Floats) -> Effect:
        test = kolmogorov_smirnov(first_seconds, plain)
        return Effect(
            by_position=curve,
            first_screen=_first_screen(first_seconds, points),
            test=KolmogorovSmirnov(d=test[0], p=test[1]) if test else None,
        )

    return MediaEffects(
        sample=sample.size,
        positions=PIXELS,
        first_screen_seconds=points.tolist(),
        without=Condition(
            by_position=Curve.of(seconds, ~image & ~video),
            first_screen=_first_screen(plain, points),
        ),
        image=effect(Curve.of(seconds, image & ~video), at_first[opens_image & ~opens_video]),
        video=effect(Curve.of(seconds, video), at_first[opens_video]),
    )


def _first_screen(seconds: Floats, points: Floats) -> FirstScreen:
    estimate = density(seconds, points)
    return FirstScreen(
        views=len(seconds),
        mean_seconds=mean(float(seconds.sum()), len(seconds)),
        density=None if estimate is None else estimate.tolist(),
    )
