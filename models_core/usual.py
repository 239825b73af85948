"""What share of views is usual in each cell of a table of page and audience."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SWEEPS = 12
PRIOR_VIEWS = 20
CELL_PRIOR_VIEWS = 200


def usual_shares(counts: Floats) -> Floats:
    """From views as kind × length × device × source × outcome, each cell's share of the outcomes.

    A log-linear model (kind, length, device and source each scale the odds) is fitted by iterative
    scaling, so an empty cell borrows from its neighbours. A cell's own views then pull it away.
    """
    views = counts.sum(axis=-1, keepdims=True)
    factors = range(counts.ndim - 1)
    overall = counts.sum(axis=tuple(factors)) / views.sum()
    others = [tuple(axis for axis in factors if axis != factor) for factor in factors]
    seen = [counts.sum(axis=axes, keepdims=True) for axes in others]
    effects = [np.ones(margin.shape) for margin in seen]
    prior = PRIOR_VIEWS * overall + 1e-9
    shares = np.broadcast_to(overall, counts.shape).copy()
    for _ in range(SWEEPS):
        for axes, margin, effect in zip(others, seen, effects, strict=True):
            expected = (views * shares).sum(axis=axes, keepdims=True)
            step = (margin + prior) / (expected + prior * effect)
            effect *= step
            shares *= step
            shares /= shares.sum(axis=-1, keepdims=True)
    return (counts + CELL_PRIOR_VIEWS * shares) / (views + CELL_PRIOR_VIEWS)
