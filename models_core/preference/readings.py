"""The matrix that the preference models read: a row per reading, NaN for what is not known."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

BEHAVIOURS = (
    "teaser_seconds",
    "dwell_seconds",
    "reading_ratio",
    "reading_speed",
    "direction_changes",
    "intervals",
)
TEASER, DWELL, RATIO, SPEED, CHANGES, INTERVALS = range(6)

# Columns of the matrix.
BEHAVIOUR = slice(0, 6)
POSITION, QUALITY = 6, 7
HABIT = slice(8, 14)
"""The mean of each evened behaviour over the reader's other readings."""
OTHERS = 14
"""The number of readings behind those means."""
WIDTH = 15


def reading_matrix(
    behaviours: ArrayLike,
    position: ArrayLike = np.nan,
    quality: ArrayLike = np.nan,
    readers: ArrayLike | None = None,
) -> Floats:
    """`behaviours` has a column for each of BEHAVIOURS; `quality` is 1 for high and 0 for low.

    A reader's habits use no answer, so pass all their readings, and split into folds afterwards.
    Without `readers`, each reading is by someone else.
    """
    values = np.asarray(by_name(behaviours, BEHAVIOURS), float)
    if values.ndim != 2 or values.shape[1] != len(BEHAVIOURS):
        raise ValueError(f"behaviours needs the columns {', '.join(BEHAVIOURS)}")
    matrix = np.empty((len(values), WIDTH))
    matrix[:, BEHAVIOUR], matrix[:, POSITION], matrix[:, QUALITY] = values, position, quality
    if readers is None:
        matrix[:, HABIT], matrix[:, OTHERS] = np.nan, 0
        return matrix
    groups = numbered(readers)
    if groups.shape != (len(values),):
        raise ValueError(f"readers needs a name for each of the {len(values)} readings")
    for own, habit in zip(evened(values).T, matrix[:, HABIT].T, strict=True):
        means, counts = (part[groups, 0] for part in group_means(own[:, None], groups))
        others = counts - ~np.isnan(own)
        habit[:] = (means * counts - np.nan_to_num(own)) / np.where(others, others, np.nan)
    matrix[:, OTHERS] = np.bincount(groups)[groups] - 1
    return matrix


def by_name(table: Any, names: Sequence[str]) -> Any:
    """These columns of a data frame that names behaviours, NaN where it lacks one; else `table`."""
    given = set(getattr(table, "columns", ()))
    if given.isdisjoint(BEHAVIOURS):
        return table
    absent = np.full(len(table), np.nan)
    return np.column_stack([table[name] if name in given else absent for name in names])


def as_in_paper(behaviours: Floats) -> Floats:
    """The paper's scales: log(1 + x) of teaser milliseconds and of dwell seconds."""
    values = np.maximum(behaviours, 0)
    values[:, TEASER] = np.log1p(values[:, TEASER] * 1000)
    values[:, DWELL] = np.log1p(values[:, DWELL])
    return values


def evened(behaviours: Floats) -> Floats:
    """Also without the long tails of speeds and counts, which would let a few readings decide."""
    values = as_in_paper(behaviours)
    values[:, RATIO] = np.minimum(values[:, RATIO], 1)
    values[:, SPEED:] = np.sqrt(values[:, SPEED:])
    return values


def numbered(names: ArrayLike) -> NDArray[np.intp]:
    """Equal names get equal numbers, from 0."""
    return np.unique(np.asarray(names), return_inverse=True)[1]


def group_means(values: Floats, groups: NDArray[Any]) -> tuple[Floats, Floats]:
    """Each group's mean of each column's known values, and how many those are."""
    known = ~np.isnan(values)
    sums = np.column_stack([np.bincount(groups, column) for column in np.where(known, values, 0).T])
    counts = np.column_stack([np.bincount(groups, column) for column in known.T]).astype(float)
    return sums / np.where(counts > 0, counts, np.nan), counts
