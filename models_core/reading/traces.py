"""A trace: where the viewport was and for how long, and what lay there.

Positions are CSS pixels from the top of the page. Times are milliseconds on the view's own clock,
which is the sum of its stops.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_core.reading._packing import pack_trace, unpack_traces

PASSING = 1
"""A stop's flag: a run of positions, each held for under 100 ms."""
CONTINUES = 2
"""A stop's flag: the layout changed under the reader, who did not scroll."""

IMAGE, VIDEO = 0, 1
HEADER, BODY, COMMENTS = 0, 1, 2


def pack(
    *,
    stops: Iterable[int],
    gaps: Iterable[int] = (),
    paragraphs: Iterable[int] = (),
    hidden: Iterable[int] = (),
    media: Iterable[int] = (),
    header: Sequence[int] | None = None,
    body: Sequence[int] | None = None,
    comments: Sequence[int] | None = None,
    interactions: int = 0,
) -> bytes:
    """A trace as bytes. Each section is given flat, row after row; `Traces` names the columns."""
    regions = [*(header or (0, 0)), *(body or (0, 0)), *(comments or (0, 0))]
    return pack_trace(
        list(stops), list(gaps), list(paragraphs), list(hidden), list(media), regions, interactions
    )


@dataclass(frozen=True)
class Section:
    """The rows of many views, end to end."""

    rows: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def of(self, view: int) -> slice:
        """Where a view's rows are, here and in any array with a value per row."""
        return slice(self.offsets[view], self.offsets[view + 1])

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @property
    def views(self) -> NDArray[np.int64]:
        """The view of each row."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def total(self, values: NDArray[Any]) -> NDArray[np.int64]:
        """Each view's sum of a whole number per row."""
        running = np.concatenate(([0], np.cumsum(values, dtype=np.int64)))
        return np.diff(running[self.offsets])


@dataclass(frozen=True)
class Traces:
    """Any number of traces, in columns."""

    stops: Section
    """Top, height, ms, flags."""
    gaps: Section
    """Start and length of each stretch of over five seconds without input, in order."""
    paragraphs: Section
    """Top, height."""
    hidden: Section
    """First paragraph, count, from, until: when paragraphs were not shown."""
    media: Section
    """IMAGE or VIDEO, top, height."""
    regions: NDArray[np.int32]
    """View × (HEADER, BODY, COMMENTS) × (top, height). A missing region has no height."""
    interactions: NDArray[np.int32]
    """With the comments."""

    @classmethod
    def unpack(cls, packed: Iterable[bytes]) -> "Traces":
        offsets, rows, regions, interactions = unpack_traces(list(packed))
        stops, gaps, paragraphs, hidden, media = map(Section, rows, offsets)
        return cls(stops, gaps, paragraphs, hidden, media, regions, interactions)

    def __len__(self) -> int:
        return len(self.regions)
