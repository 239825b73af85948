"""Where readers leave a text, and which paragraphs they skip on their way.

A reader is taken to have left at the middle of their furthest screen. Depth is counted in screens
from the top of the page, so those who never scroll leave at the same depth on every page.
"""

from dataclasses import dataclass

import numpy as np

from models_core.reading.measures import FINISHED_RATIO, Flags, Floats, Measures
from models_core.reading.positions import screen_heights
from models_core.reading.traces import BODY, Traces

SKIPPED_UNDER_MS = 1000


@dataclass(frozen=True)
class Survival:
    """The Kaplan-Meier estimate of how deep readers get. Reaching a text's end is no leaving."""

    depths: Floats
    remaining: Floats

    @classmethod
    def of(cls, traces: Traces, measures: Measures) -> "Survival":
        depths, ends = _depths(traces, measures)
        leaving_depths, leaving = np.unique(depths[depths < ends], return_counts=True)
        at_risk = len(depths) - np.searchsorted(np.sort(depths), leaving_depths)
        return cls(leaving_depths, np.cumprod(np.append(1, 1 - leaving / at_risk)))

    def chance_to_leave(self, start: Floats, end: Floats) -> Floats:
        """Before `end`, for a reader who got as far as `start`."""
        before, after = (self.remaining[np.searchsorted(self.depths, y)] for y in (start, end))
        return 1 - np.divide(after, before, out=np.zeros(len(after)), where=before > 0)


@dataclass(frozen=True)
class Departures:
    """A value per row of `Traces.paragraphs`."""

    arrived: Flags
    left: Flags
    usual_chance: Floats
    """Of leaving there, for those who arrived; else 0."""


def departures(traces: Traces, measures: Measures, usual: Survival) -> Departures:
    paragraphs = traces.paragraphs
    views = paragraphs.views
    depths, ends = (per_view[views] for per_view in _depths(traces, measures))
    bottoms = np.round(paragraphs.rows[:, :2].sum(axis=1) / screen_heights(traces)[views], 6)
    # What lies between two paragraphs counts as the second.
    tops = np.where(np.diff(views, prepend=-1) != 0, -np.inf, np.roll(bottoms, 1))
    bottoms = np.maximum(tops, np.minimum(bottoms, ends))
    arrived = (depths >= tops) & (tops < ends)
    return Departures(
        arrived, arrived & (depths < bottoms), arrived * usual.chance_to_leave(tops, bottoms)
    )


def skips(traces: Traces, measures: Measures) -> tuple[Flags, Flags]:
    """Per paragraph: whether a later one was read, and whether it was passed over on the way."""
    paragraphs = traces.paragraphs
    read_so_far = np.cumsum(measures.paragraph_read)
    went_past = read_so_far[paragraphs.offsets[1:][paragraphs.views] - 1] > read_so_far
    return went_past, went_past & (measures.paragraph_ms < SKIPPED_UNDER_MS)


def _depths(traces: Traces, measures: Measures) -> tuple[Floats, Floats]:
    """Each view's depth, and the depth at which its text counts as finished."""
    top, height = traces.regions[:, BODY].astype(float).T
    screens = screen_heights(traces)

    def depth(ratio: Floats | float) -> Floats:
        return np.round((top + ratio * height) / screens - 0.5, 6)

    return depth(np.minimum(measures.reading_ratio, FINISHED_RATIO)), depth(FINISHED_RATIO)
