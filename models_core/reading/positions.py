"""Viewport time at positions down the page, and the media that lie there."""

from dataclasses import dataclass

import numpy as np

from models_core.reading.measures import Flags, Floats, Longs
from models_core.reading.traces import BODY, Section, Traces


@dataclass(frozen=True)
class Grid:
    """`count` equal bands for each view, each stood for by its middle."""

    tops: Floats
    heights: Floats
    count: int

    @classmethod
    def of_page(cls, traces: Traces, band_px: int, count: int) -> "Grid":
        return cls(np.zeros(len(traces)), np.full(len(traces), float(band_px)), count)

    @classmethod
    def of_body(cls, traces: Traces, count: int) -> "Grid":
        tops, heights = traces.regions[:, BODY].astype(float).T
        return cls(tops, np.maximum(heights, 1) / count, count)

    @classmethod
    def of_first_screen(cls, traces: Traces) -> "Grid":
        return cls(np.zeros(len(traces)), screen_heights(traces), 1)

    def cover(self, views: Longs, boxes: Longs, amounts: Longs | Flags) -> Floats:
        """View × band: the sum of `amounts` over the boxes (top, height) that hold its middle."""
        width = self.count + 1

        def changes(y: Longs) -> Floats:
            band = np.ceil((y - self.tops[views]) / self.heights[views] - 0.5)
            cells = views * width + band.clip(0, self.count).astype(np.int64)
            return np.bincount(cells, amounts, len(self.tops) * width).astype(float)

        steps = changes(boxes[:, 0]) - changes(boxes.sum(axis=1))
        return steps.reshape(-1, width).cumsum(axis=1)[:, :-1]


def screen_heights(traces: Traces) -> Floats:
    """The height of each view's first stop; at least 1."""
    stops = traces.stops
    heights = np.ones(len(traces))
    heights[stops.counts > 0] = stops.rows[stops.offsets[:-1][stops.counts > 0], 1]
    return np.maximum(heights, 1)


def viewport_seconds(traces: Traces, stop_ms: Longs, grid: Grid) -> Floats:
    """View × band."""
    return grid.cover(traces.stops.views, _boxes(traces.stops, 0), stop_ms) / 1000


def has_media(traces: Traces, media_type: int, grid: Grid) -> Flags:
    """View × band."""
    media = traces.media
    return grid.cover(media.views, _boxes(media, 1), media.rows[:, 0] == media_type) > 0


def opens_with_media(traces: Traces, media_type: int) -> Flags:
    """Per view: whether any of an image, or a video, is on the page's first screen."""
    media = traces.media
    is_early = media.rows[:, 1] < screen_heights(traces)[media.views]
    return media.total(is_early & (media.rows[:, 0] == media_type)) > 0


def _boxes(section: Section, first_column: int) -> Longs:
    return section.rows[:, first_column : first_column + 2].astype(np.int64)
