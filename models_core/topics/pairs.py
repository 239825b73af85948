"""Transitions between pages: checking them, sampling them, and bounding what they cost."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models_core.topics.counts import Counts


def as_pairs(pairs: ArrayLike, n_pages: int) -> NDArray[np.int64]:
    pairs = np.asarray(pairs)
    if pairs.shape in ((0,), (0, 2)):
        return np.empty((0, 2), np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError(f"pairs must have two columns, not the shape {pairs.shape}.")
    if pairs.dtype.kind not in "iu":
        raise ValueError(f"pairs must hold row numbers, which are integers, not {pairs.dtype}.")
    if pairs.min() < 0 or pairs.max() >= n_pages:
        raise ValueError(f"pairs must hold row numbers of X, from 0 to {n_pages - 1}.")
    return pairs.astype(np.int64)


def sample_pairs(
    pairs: NDArray[np.int64], clicks: NDArray[np.float64], size: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Distinct pairs, drawn by their clicks. None comes twice, so no one link takes the topics."""
    distinct, places = np.unique(pairs, axis=0, return_inverse=True)
    totals = np.bincount(places.ravel(), clicks, len(distinct))
    distinct, totals = distinct[totals > 0], totals[totals > 0]
    if not len(distinct):
        raise ValueError("There is no pair with a click to learn from.")
    first_to_arrive = np.argsort(rng.exponential(size=len(totals)) / totals)
    return distinct[np.sort(first_to_arrive[:size])]


def paired_pages(rows: Any, pairs: NDArray[np.int64]) -> tuple[Counts, NDArray[np.int64]]:
    """Only the pages that the pairs name, and the pairs renumbered to match."""
    rows.check_format()  # taking rows would follow a damaged index
    used, places = np.unique(pairs, return_inverse=True)
    return Counts.from_matrix(rows[used]), places.reshape(pairs.shape)


def shorten(pages: Counts, limit: int) -> Counts:
    """At most `limit` tokens of each page, evenly spaced among them; always the same ones."""
    rows = pages.matrix().astype(np.int64)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    before = np.concatenate([[0], np.cumsum(rows.data)])
    edges, sizes = before[rows.indptr], np.diff(rows.indptr)
    ratios = np.repeat(limit / np.maximum(np.diff(edges), limit), sizes)
    ends = before[1:] - np.repeat(edges[:-1], sizes)

    def kept_before(places: NDArray[np.int64]) -> NDArray[np.int64]:
        return (places * ratios + 0.5).astype(np.int64)

    rows.data[:] = kept_before(ends) - kept_before(ends - rows.data)
    rows.eliminate_zeros()
    return Counts.from_matrix(rows)
