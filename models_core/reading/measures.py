"""Every measure of a view, as a pure function of its trace."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from models_core.reading import _attention
from models_core.reading.traces import BODY, Traces
from models_core.thresholds import Thresholds

ENGAGED_IDLE_SECONDS = 5.0
FINISHED_RATIO = 0.9
_NO_LIMIT_MS = 2**40

Longs = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Level(IntEnum):
    BOUNCE = 0
    SHALLOW = 1
    DEEP = 2
    COMPLETE = 3


@dataclass(frozen=True)
class Measures:
    """Times are whole milliseconds, so that sums of them cancel exactly."""

    # A value per view.
    level: Longs
    dwell_ms: Longs
    engaged_ms: Longs
    region_ms: Longs
    """View × (HEADER, BODY, COMMENTS)."""
    read_share: Floats
    reading_ratio: Floats
    reading_speed: Floats
    """Pixels a second."""
    direction_changes: Longs
    intervals: Longs
    finished: Flags

    # A value per row of `Traces.stops`.
    stop_ms: Longs
    """What is left of the stop under the idle limit."""

    # A value per row of `Traces.paragraphs`.
    paragraph_ms: Longs
    paragraph_reached: Flags
    paragraph_read: Flags
    """Half of its height or more was on screen for longer than `read_seconds`."""
    paragraph_visits: Longs
    """Separate spells of two seconds or more on screen."""


def measure(traces: Traces, thresholds: Thresholds | None = None) -> Measures:
    thresholds = thresholds or Thresholds()
    stops, paragraphs, hidden = traces.stops, traces.paragraphs, traces.hidden
    stop_ms = counted_time(traces, thresholds.idle_seconds)
    dwell_ms = stops.total(stop_ms)
    text = (paragraphs.rows, paragraphs.offsets, hidden.rows, hidden.offsets)
    region_ms, furthest_px, direction_changes, intervals = _attention.movement(
        stops.rows, stops.offsets, stop_ms, traces.regions, *text
    )
    paragraph_ms, reached, read_px, visits = _attention.paragraph_attention(
        stops.rows, stops.offsets, stop_ms, *text, _ms(thresholds.read_seconds)
    )
    heights = paragraphs.rows[:, 1]
    read_share = _ratio(paragraphs.total(read_px), paragraphs.total(heights))
    reading_ratio = _ratio(furthest_px, traces.regions[:, BODY, 1])
    level = np.select(
        [
            dwell_ms < _ms(thresholds.bounce_seconds),
            read_share < thresholds.shallow_share,
            traces.interactions > 0,
        ],
        [Level.BOUNCE, Level.SHALLOW, Level.COMPLETE],
        Level.DEEP,
    )
    return Measures(
        level=level,
        dwell_ms=dwell_ms,
        engaged_ms=stops.total(counted_time(traces, ENGAGED_IDLE_SECONDS)),
        region_ms=region_ms,
        read_share=read_share,
        reading_ratio=reading_ratio,
        reading_speed=_ratio(furthest_px * 1000, dwell_ms),
        direction_changes=direction_changes,
        intervals=intervals,
        finished=(level >= Level.DEEP) & (reading_ratio >= FINISHED_RATIO),
        stop_ms=stop_ms,
        paragraph_ms=paragraph_ms,
        paragraph_reached=reached > 0,
        paragraph_read=(read_px > 0) & (2 * read_px >= heights),
        paragraph_visits=visits,
    )


def counted_time(traces: Traces, idle_seconds: float) -> Longs:
    """Each stop's milliseconds, less those that came over `idle_seconds` after the last input."""
    stops, gaps = traces.stops, traces.gaps
    return _attention.counted_time(
        stops.rows, stops.offsets, gaps.rows, gaps.offsets, _ms(idle_seconds)
    )


def _ms(seconds: float) -> int:
    return round(min(seconds * 1000, _NO_LIMIT_MS))


def _ratio(part: Longs, whole: Longs | NDArray[np.int32]) -> Floats:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)
