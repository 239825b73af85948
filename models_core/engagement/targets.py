"""What is predicted, and the scale on which it is modelled."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

TARGETS = ("bounce", "shallow", "deep", "complete", "dwell_seconds", "read_rate")
BOUNCE, SHALLOW, DEEP, COMPLETE, DWELL, READ_RATE = range(len(TARGETS))
LEVELS = slice(BOUNCE, COMPLETE + 1)

MIN_ARTICLES = 30
MIN_VIEWS = 5
HALF_WEIGHT_VIEWS = 50
LONGEST_DWELL = 86_400

_IS_DWELL = np.arange(len(TARGETS)) == DWELL


@dataclass(frozen=True)
class Outcomes:
    """How articles were read. Both arrays are articles × `TARGETS`."""

    values: Floats
    """NaN where unknown."""
    views: Floats
    """The views behind each value."""

    def __getitem__(self, rows: Rows) -> "Outcomes":
        return Outcomes(self.values[rows], self.views[rows])

    @property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.values)

    @property
    def weights(self) -> Floats:
        """Few views are weak evidence, but a hit says no more than any well-read article."""
        return self.known * self.views / (self.views + HALF_WEIGHT_VIEWS)

    def means(self, memberships: Floats | None = None) -> Floats:
        """Weighted means by target; with groups × articles `memberships`, a row for each group."""
        shares = np.ones(len(self.values)) if memberships is None else memberships
        with np.errstate(invalid="ignore"):
            return shares @ (self.weights * np.nan_to_num(self.values)) / (shares @ self.weights)

    def reliable(self) -> "Outcomes":
        """Without the values that rest on too few views, and the targets with too few values."""
        kept = self.known & (self.views >= MIN_VIEWS)
        kept &= kept.sum(axis=0) >= MIN_ARTICLES
        return Outcomes(np.where(kept, self.values, np.nan), self.views * kept)


def to_scale(values: Floats) -> Floats:
    """Dwell's logarithm and a share's angle, on which errors are of one size high and low."""
    return np.where(_IS_DWELL, np.log1p(values), np.arcsin(np.sqrt(np.clip(values, 0, 1))))


def from_scale(scaled: Floats) -> Floats:
    seconds = np.expm1(np.clip(scaled, 0, np.log1p(LONGEST_DWELL)))
    return np.where(_IS_DWELL, seconds, np.sin(np.clip(scaled, 0, np.pi / 2)) ** 2)


def reconcile(values: Floats) -> Floats:
    """Where all levels are predicted, make them sum to 1 and agree with the read rate."""
    result = values.copy()
    result[:, READ_RATE] = np.minimum(values[:, READ_RATE], 1)
    result[:, LEVELS] = np.minimum(values[:, LEVELS], 1)
    if np.isnan(values[:, [BOUNCE, SHALLOW, DEEP, READ_RATE]]).any():
        return result
    read = result[:, [READ_RATE]]
    for pair, total in (([BOUNCE, SHALLOW], 1 - read), ([DEEP, COMPLETE], read)):
        parts = values[:, pair]
        parts[np.nansum(parts, axis=1) == 0, 0] = 1
        result[:, pair] = total * parts / np.nansum(parts, axis=1, keepdims=True)
    return result
