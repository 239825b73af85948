"""The served like-probability: a logistic model over all behaviours and the reader's habits."""

import numpy as np
from pydantic import BaseModel

from models_core.preference.logistic import Scale, fit_weights, log_odds, probability
from models_core.preference.readings import (
    BEHAVIOUR,
    BEHAVIOURS,
    HABIT,
    OTHERS,
    POSITION,
    QUALITY,
    Flags,
    Floats,
    evened,
)

# Every reader counts as having made this many average readings too.
PRIOR_READINGS = 5
# For departures, habits, and position and quality. Habits vary less, so they need larger weights.
PRIOR_VARIANCES = np.repeat([0.05, 0.3, 0.05], [len(BEHAVIOURS), len(BEHAVIOURS), 2])
COVARIANCE_RIDGE = 0.1
# Readings are worked on in blocks, so that the steps between need little memory.
BLOCK = 16_384


class Combined(BaseModel):
    behaviours: Scale
    context: Scale
    covariance: list[list[float]]
    """Of the standardised behaviours."""
    with_quality: list[float] = []
    without_quality: list[float] = []
    """Where quality is not known, the behaviours also stand in for it, so their weights differ."""

    @classmethod
    def fit(cls, readings: Floats, liked: Flags) -> "Combined":
        scale = Scale.of(evened(readings[:, BEHAVIOUR]))
        scores = (scale(evened(readings[rows, BEHAVIOUR])) for rows in _blocks(readings))
        covariance = sum(block.T @ block for block in scores) / len(readings)
        covariance += COVARIANCE_RIDGE * np.eye(len(BEHAVIOURS))
        model = cls(
            behaviours=scale, context=Scale.of(_context(readings)), covariance=covariance.tolist()
        )
        features = np.empty((len(readings), len(PRIOR_VARIANCES)))
        for rows in _blocks(readings):
            features[rows] = model._features(readings[rows])
        model.with_quality = fit_weights(features, liked, PRIOR_VARIANCES)
        model.without_quality = fit_weights(features[:, :-1], liked, PRIOR_VARIANCES[:-1])
        return model

    def like_probability(self, readings: Floats) -> Floats:
        odds = np.empty(len(readings))
        for rows in _blocks(readings):
            features = self._features(readings[rows])
            odds[rows] = np.where(
                np.isnan(readings[rows, QUALITY]),
                log_odds(features[:, :-1], self.without_quality),
                log_odds(features, self.with_quality),
            )
        return probability(odds)

    def _features(self, readings: Floats) -> Floats:
        others = np.nan_to_num(readings[:, [OTHERS]])
        habits = self._completed(readings[:, HABIT]) * others / (others + PRIOR_READINGS)
        values = evened(readings[:, BEHAVIOUR])
        departures = self._completed(values) - habits
        departures[np.isnan(values).all(axis=1)] = 0
        return np.hstack([departures, habits, self.context(_context(readings))])

    def _completed(self, values: Floats) -> Floats:
        """Standardised, with each missing behaviour regressed on the known ones.

        Their mean would not do: the weights of dwell and speed, for one, offset each other.
        """
        scores, covariance = self.behaviours(values), np.array(self.covariance)
        gaps = np.isnan(values)
        patterns = gaps @ 2 ** np.arange(len(BEHAVIOURS))
        for pattern, example in zip(*np.unique(patterns, return_index=True), strict=True):
            rows, missing, known = patterns == pattern, gaps[example], ~gaps[example]
            slopes = np.linalg.solve(covariance[known][:, known], covariance[known][:, missing])
            scores[np.ix_(rows, missing)] = scores[np.ix_(rows, known)] @ slopes
        return scores


def _blocks(readings: Floats) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, len(readings), BLOCK)]


def _context(readings: Floats) -> Floats:
    return readings[:, [POSITION, QUALITY]]
