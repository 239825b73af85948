"""How well one behaviour tells qualities apart: the paper's D point and D pair."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from models_core.preference.readings import Floats, numbered


class Ability(BaseModel):
    score: float
    direction: Literal[1, -1] = Field(description="1 if more of the behaviour means better.")
    cases: int = Field(description="Readings for D point, pairs for D pair.")
    threshold: float | None = None


def d_point(behaviour: Floats, is_high: Floats) -> Ability | None:
    """The accuracy of the best threshold. `is_high` holds 1, 0 or NaN."""
    known = ~np.isnan(behaviour + is_high)
    if len(np.unique(is_high[known])) < 2:
        return None
    thresholds, ranks = np.unique(behaviour[known], return_inverse=True)
    high, cases = is_high[known], int(known.sum())
    # Calling all above a threshold high is right for the low up to it and the high beyond it.
    right = high.sum() + np.cumsum(np.bincount(ranks, 1 - 2 * high))
    best = np.maximum(right, cases - right).argmax()
    return Ability(
        score=max(right[best], cases - right[best]) / cases,
        direction=1 if 2 * right[best] >= cases else -1,
        cases=cases,
        threshold=thresholds[best],
    )


def d_pair(behaviour: Floats, quality: Floats, readers: NDArray[Any]) -> Ability | None:
    """Of one reader's pairs of unequal quality, the share ordered rightly. A tie is wrong."""
    known = ~np.isnan(behaviour + quality)
    quality, width = quality[known], int(known.sum())
    # One sortable key, by reader and then by behaviour, counts the pairs without forming them.
    firsts = numbered(readers[known]) * width
    keys = firsts + numbered(behaviour[known])
    pairs = rising = falling = 0
    for level in np.unique(quality)[1:]:
        worse, at_level = np.sort(keys[quality < level]), quality == level
        start, below, above, end = (
            int(np.searchsorted(worse, bound[at_level]).sum())
            for bound in (firsts, keys, keys + 1, firsts + width)
        )
        pairs, rising, falling = pairs + end - start, rising + below - start, falling + end - above
    if not pairs:
        return None
    direction: Literal[1, -1] = 1 if rising >= falling else -1
    return Ability(score=max(rising, falling) / pairs, direction=direction, cases=pairs)
