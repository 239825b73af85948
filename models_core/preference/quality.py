"""An article's quality, from the mean behaviour of its readers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from models_core.intervals import Z_95
from models_core.preference.logistic import Scale, fit_weights, log_odds, probability
from models_core.preference.readings import Flags, Floats, evened, group_means

# Of a weight: no one standardised behaviour says very much.
PRIOR_VARIANCE = 0.3
MIN_BETWEEN_SHARE = 0.01


@dataclass(frozen=True)
class QualityEstimates:
    """A row per article."""

    probability: Floats
    interval: Floats
    pushes: Floats
    """What each behaviour adds to the log-odds of an average article."""


class QualityModel(BaseModel):
    scale: Scale
    between: list[float]
    """The share of each behaviour's variance that lies between articles."""
    weights: list[float] = []
    covariance: list[list[float]] = []

    @classmethod
    def fit(cls, behaviours: Floats, articles: NDArray[Any], is_high: Flags) -> "QualityModel":
        """`articles` gives each reading's place in `is_high`."""
        values = evened(behaviours)
        scale = Scale.of(values)
        scores = np.where(np.isnan(values), np.nan, scale(values))
        means, counts = group_means(scores, articles)
        spare = np.maximum(counts - 1, 0).sum(axis=0)
        within = np.nansum((scores - means[articles]) ** 2, axis=0) / np.maximum(spare, 1)
        # With one reading an article, the two kinds of variance cannot be told apart.
        between = np.where(spare > 0, 1 - within, 0.5)
        model = cls(
            scale=scale, between=between.clip(MIN_BETWEEN_SHARE, 1 - MIN_BETWEEN_SHARE).tolist()
        )
        features, _ = model._true_means(behaviours, articles)
        model.weights = fit_weights(features, is_high, PRIOR_VARIANCE)
        # Laplace's approximation: the inverse of the loss's curvature.
        fitted, design = probability(log_odds(features, model.weights)), _with_ones(features)
        curvature = design.T @ (design * (fitted * (1 - fitted))[:, None])
        curvature += np.diag([1 / PRIOR_VARIANCE] * features.shape[1] + [0])
        model.covariance = np.linalg.inv(curvature).tolist()
        return model

    def estimate(self, behaviours: Floats, articles: NDArray[Any]) -> QualityEstimates:
        """The 95% interval covers the doubt about the weights and that from having few readers."""
        features, variances = self._true_means(behaviours, articles)
        design, slopes = _with_ones(features), np.array(self.weights[:-1])
        odds = log_odds(features, self.weights)
        spread = np.sqrt(((design @ self.covariance) * design).sum(axis=1) + variances @ slopes**2)
        interval = odds[:, None] + Z_95 * spread[:, None] * [-1, 1]
        return QualityEstimates(probability(odds), probability(interval), features * slopes)

    def _true_means(self, behaviours: Floats, articles: NDArray[Any]) -> tuple[Floats, Floats]:
        """Each article's means, drawn to the average while it has few readers, and their
        variances. The unit is the spread between articles."""
        values, between = evened(behaviours), np.array(self.between)
        scores = np.where(np.isnan(values), np.nan, self.scale(values))
        means, counts = group_means(scores, articles)
        trust = counts / (counts + (1 - between) / between)
        return np.nan_to_num(means) * trust / np.sqrt(between), 1 - trust


def _with_ones(features: Floats) -> Floats:
    return np.column_stack([features, np.ones(len(features))])
