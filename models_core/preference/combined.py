"""The served like-probability: a logistic model over all behaviours and the reader's habits."""

import numpy as np
from pydantic import BaseModel

from models_core.preference.logistic import Scale, fit_weights, log_odds, probability
from models_core.preference.readings import (
    BEHAVIOUR,
    HABIT,
    POSITION,
    QUALITY,
    SEEN,
    Flags,
    Floats,
    evened,
)

# Every reader counts as having made this many average readings too.
PRIOR_READINGS = 2


class Combined(BaseModel):
    behaviours: Scale
    context: Scale
    with_quality: list[float]
    without_quality: list[float]
    """Where quality is not known, the behaviours also stand in for it, so their weights differ."""

    @classmethod
    def fit(cls, readings: Floats, liked: Flags) -> "Combined":
        behaviours, context = Scale.of(evened(readings[:, BEHAVIOUR])), Scale.of(_context(readings))
        features = _features(readings, behaviours, context)
        return cls(
            behaviours=behaviours,
            context=context,
            with_quality=fit_weights(features, liked),
            without_quality=fit_weights(features[:, :-1], liked),
        )

    def like_probability(self, readings: Floats) -> Floats:
        features = _features(readings, self.behaviours, self.context)
        return probability(
            np.where(
                np.isnan(readings[:, QUALITY]),
                log_odds(features[:, :-1], self.without_quality),
                log_odds(features, self.with_quality),
            )
        )


def _context(readings: Floats) -> Floats:
    return readings[:, [POSITION, QUALITY]]


def _features(readings: Floats, behaviours: Scale, context: Scale) -> Floats:
    values, seen = evened(readings[:, BEHAVIOUR]), readings[:, [SEEN]]
    habits = behaviours(readings[:, HABIT]) * seen / (seen + PRIOR_READINGS)
    departures = np.where(np.isnan(values), 0, behaviours(values) - habits)
    return np.hstack([departures, habits, context(_context(readings))])
