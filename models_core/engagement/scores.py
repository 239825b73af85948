"""How good held-out predictions are, and the intervals that follow from their errors."""

import numpy as np
from numpy.typing import NDArray

from models_core.engagement.targets import TARGETS, Floats, Outcomes, from_scale, to_scale

INTERVAL = 0.9
FEWEST_SCORED = 5
_ROUNDING = 1e-9


def pearson(predicted: Floats, observed: Floats) -> Floats:
    """By target; NaN where there are too few pairs, or either side is constant."""
    result = np.full(len(TARGETS), np.nan)
    for target, pairs in enumerate(_pairs(predicted, observed)):
        if pairs.shape[1] >= FEWEST_SCORED and np.ptp(pairs, axis=1).min() > _ROUNDING:
            result[target] = np.asarray(np.corrcoef(pairs))[0, 1]
    return result


def skill(predicted: Floats, outcomes: Outcomes) -> Floats:
    """By target, the share of the weighted variance explained. No prediction counts as the mean."""
    observed = to_scale(outcomes.values)
    mean = Outcomes(observed, outcomes.views).means()
    guess = np.where(np.isnan(predicted), mean, to_scale(predicted))
    error, variance = (
        Outcomes((observed - values) ** 2, outcomes.views).means() for values in (guess, mean)
    )
    return 1 - error / np.where(variance > _ROUNDING**2, variance, np.nan)


def error_margins(predicted: Floats, observed: Floats) -> Floats:
    """2 × targets: the errors, on the model's scale, between which the next one should fall."""
    margins = np.full((2, len(TARGETS)), np.nan)
    for target, (guess, truth) in enumerate(_pairs(to_scale(predicted), to_scale(observed))):
        if len(truth) >= FEWEST_SCORED:
            # These plotting positions give the stated coverage at any sample size.
            tails = [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2]
            low, high = np.quantile(truth - guess, tails, method="weibull")
            margins[:, target] = min(low, 0), max(high, 0)
    return margins


def intervals(predicted: Floats, margins: Floats) -> tuple[Floats, Floats]:
    scaled = to_scale(predicted)
    return from_scale(scaled + margins[0]), from_scale(scaled + margins[1])


def covered(predicted: Floats, observed: Floats, margins: Floats) -> Floats:
    """1 where the interval holds the observed value, 0 where not, NaN where either is unknown."""
    low, high = intervals(predicted, margins)
    inside = (low - _ROUNDING <= observed) & (observed <= high + _ROUNDING)
    return np.where(np.isnan(low + observed), np.nan, inside)


def coverage_by_fold(predicted: Floats, observed: Floats, folds: NDArray[np.int64]) -> Floats:
    """The share covered, with each fold's intervals made from the other folds' errors."""
    hits = np.empty_like(observed)
    for fold in np.unique(folds):
        own = folds == fold
        margins = error_margins(predicted[~own], observed[~own])
        hits[own] = covered(predicted[own], observed[own], margins)
    return known_mean(hits)


def known_mean(values: Floats) -> Floats:
    """Column means without the NaNs; NaN for a column that has nothing else."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)


def _pairs(first: Floats, second: Floats) -> list[Floats]:
    return [
        pairs[:, ~np.isnan(pairs).any(axis=0)] for pairs in np.stack([first.T, second.T], axis=1)
    ]
