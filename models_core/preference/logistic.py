"""What the two served models share. Only fitting needs scikit-learn."""

import numpy as np
from pydantic import BaseModel

from models_core.preference.readings import Flags, Floats

MAX_DEVIATIONS = 4.0
MIN_KNOWN = 5


class Scale(BaseModel):
    """Standardises columns. A missing value is average; a column that never varied drops out."""

    centre: list[float]
    factor: list[float]

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        known = ~np.isnan(values)
        counts = np.maximum(known.sum(axis=0), 1)
        centre = np.nansum(values, axis=0) / counts
        spread = np.sqrt(np.nansum((values - centre) ** 2, axis=0) / counts)
        factor = 1 / np.where((spread > 1e-9) & (counts >= MIN_KNOWN), spread, np.inf)
        return cls(centre=centre.tolist(), factor=factor.tolist())

    def __call__(self, values: Floats) -> Floats:
        # The limit keeps readings unlike any in training from getting a sure answer.
        scores = ((values - self.centre) * self.factor).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        return np.where(np.isnan(scores), 0, scores)


def fit_weights(features: Floats, outcomes: Flags, prior_variance: float | Floats) -> list[float]:
    """Of a logistic regression with a normal prior on each weight; the intercept comes last."""
    from sklearn.linear_model import LogisticRegression

    spread = np.broadcast_to(np.sqrt(prior_variance), features.shape[1])
    # A column of zeros, such as habits where no reader is known, would only cost time and memory.
    used = np.asarray(features.any(axis=0))
    used[0] = True
    stretched = features.compress(used, axis=1)
    stretched *= spread[used]
    model = LogisticRegression(solver="newton-cholesky").fit(stretched, outcomes)
    weights = np.zeros(len(used))
    weights[used] = model.coef_[0] * spread[used]
    return [*weights.tolist(), float(model.intercept_[0])]


def log_odds(features: Floats, weights: list[float]) -> Floats:
    return features @ weights[:-1] + weights[-1]


def probability(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)
