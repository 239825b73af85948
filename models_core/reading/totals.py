"""Sums over views of one text, as a vector of whole numbers that add and cancel exactly.

The vector holds the `Total`s, a histogram of dwell, and three numbers for each paragraph. Packed
vectors are stored, so a position in it must keep its meaning.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from models_core.reading._packing import pack_sparse, sum_sparse
from models_core.reading.measures import Level, Longs, Measures
from models_core.reading.traces import Traces

PARTS = 1_000_000
"""Shares are summed in millionths."""


class Total(IntEnum):
    # The first four count the views at each `Level`.
    DWELL_MS = 4
    ENGAGED_MS = 5
    HEADER_MS = 6
    BODY_MS = 7
    COMMENTS_MS = 8
    READ_SHARE = 9
    READING_RATIO = 10
    FINISHED = 11


# Bins are 2% wide, from 0.1 s to a day. Each holds a count and a sum.
_BIN_EDGES = np.round(100 * 1.02 ** np.arange(691))
_HISTOGRAM = len(Level) + len(Total)
_PARAGRAPHS = _HISTOGRAM + 2 * (len(_BIN_EDGES) + 1)


@dataclass(frozen=True)
class Totals:
    vector: Longs

    @classmethod
    def unpack(cls, packed: Iterable[bytes]) -> "Totals":
        """The sum of packed totals of one text."""
        vectors = list(packed)
        return cls(sum_sparse(vectors, 0 if vectors else _PARAGRAPHS))

    @classmethod
    def unpack_without_paragraphs(cls, packed: Iterable[bytes]) -> "Totals":
        """The sum of packed totals of any texts."""
        return cls(sum_sparse(list(packed), _PARAGRAPHS))

    @classmethod
    def unpack_scalars(cls, packed: Iterable[bytes]) -> "Totals":
        """The same without the histogram: enough for counts and means, in a hundred bytes."""
        return cls(sum_sparse(list(packed), _HISTOGRAM))

    def pack(self) -> bytes:
        return pack_sparse(self.vector)

    @property
    def levels(self) -> Longs:
        return self.vector[: len(Level)]

    @property
    def views(self) -> int:
        return int(self.levels.sum())

    @property
    def paragraphs(self) -> Longs:
        """Paragraph × (ms, views that reached it, views that read it)."""
        return self.vector[_PARAGRAPHS:].reshape(-1, 3)

    def mean(self, total: Total) -> float | None:
        """Per view: in seconds for a time, as a fraction for a share or a count."""
        if not self.views:
            return None
        unit = 1000 if total.name.endswith("_MS") else 1 if total is Total.FINISHED else PARTS
        return int(self.vector[total]) / unit / self.views

    def median_dwell_seconds(self) -> float | None:
        """Exact where the middle view has its bin to itself, and otherwise within 2%."""
        if not self.views:
            return None
        counts, sums = self.vector[_HISTOGRAM:_PARAGRAPHS].reshape(-1, 2).T
        middle = np.searchsorted(counts.cumsum(), [(self.views + 1) // 2, self.views // 2 + 1])
        return float(np.mean(sums[middle] / counts[middle])) / 1000


def packed_totals(traces: Traces, measures: Measures, weights: Sequence[int]) -> list[bytes]:
    """Each view's own totals, times its weight."""
    weight = np.asarray(weights, np.int64)
    scalars = weight[:, None] * np.column_stack(
        [
            measures.level[:, None] == np.arange(len(Level)),
            measures.dwell_ms,
            measures.engaged_ms,
            measures.region_ms,
            np.rint(measures.read_share * PARTS).astype(np.int64),
            np.rint(measures.reading_ratio * PARTS).astype(np.int64),
            measures.finished,
        ]
    )
    bins = _HISTOGRAM + 2 * np.searchsorted(_BIN_EDGES, measures.dwell_ms)
    paragraphs = np.ravel(
        weight[traces.paragraphs.views, None]
        * np.column_stack(
            [measures.paragraph_ms, measures.paragraph_reached, measures.paragraph_read]
        )
    )
    bounds = (3 * traces.paragraphs.offsets).tolist()
    packed = []
    for view, dwell_bin in enumerate(bins.tolist()):
        start, end = bounds[view], bounds[view + 1]
        vector = np.zeros(_PARAGRAPHS + end - start, np.int64)
        vector[:_HISTOGRAM] = scalars[view]
        vector[dwell_bin] = weights[view]
        vector[dwell_bin + 1] = scalars[view, Total.DWELL_MS]
        vector[_PARAGRAPHS:] = paragraphs[start:end]
        packed.append(pack_sparse(vector))
    return packed
