from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

def keep(rows: Ints, codes: NDArray[Any], is_allowed: NDArray[np.uint8]) -> int: ...
def keep_early(
    rows: Ints,
    hours: Ints,
    started_ms: NDArray[np.int64],
    codes: NDArray[Any],
    starts_ms: NDArray[np.int64],
    most_hours: int,
) -> int: ...
def add_steps(groups: Ints, rows: Ints, codes: NDArray[Any], steps: Ints) -> None: ...
def add_counts(
    sums: Floats, groups: Ints, rows: Ints, outcomes: NDArray[np.uint8], by_outcome: Floats
) -> None: ...
def add_views(
    sums: Floats,
    groups: Ints,
    rows: Ints,
    outcomes: NDArray[np.uint8],
    by_outcome: Floats,
    amounts: Ints,
    cells: NDArray[np.uint16],
    by_cell: Floats,
) -> None: ...
def add_moments(
    sums: Floats,
    groups: Ints,
    rows: Ints,
    outcomes: NDArray[np.uint8],
    by_outcome: Floats,
    amounts: Ints,
    regions: Ints,
    measures: list[tuple[int, float, bool]],
) -> None: ...
