"""The paper's statistics. Each skips NaN, and gives None where it is undefined."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from models_core.preference.readings import Floats, numbered

ROUNDING = 1e-12


class Contrast(BaseModel):
    """High quality against low, by Student's t-test."""

    low: float | None
    high: float | None
    low_count: int
    high_count: int
    difference: float | None = None
    cohens_d: float | None = Field(default=None, description="Positive if `high` is greater.")
    t: float | None = None
    p: float | None = None


class Effect(BaseModel):
    f: float
    p: float


class TwoWayAnova(BaseModel):
    """With type II sums of squares; each effect has one degree of freedom."""

    quality: Effect
    preference: Effect
    interaction: Effect
    residual_df: int


def contrast(values: Floats, is_high: Floats, weights: Floats | None = None) -> Contrast:
    """A weight is the number of times that its value was seen."""
    from scipy.special import stdtr

    weights = np.where(np.isnan(values), 0, 1 if weights is None else weights)
    counts, means, scatter = [], [], 0.0
    for level in (0, 1):
        members = (is_high == level) & (weights > 0)
        counts.append(int(weights[members].sum()))
        if members.any():
            means.append(float(np.average(values[members], weights=weights[members])))
            scatter += weights[members] @ (values[members] - means[-1]) ** 2
    result = Contrast(
        low=means[0] if counts[0] else None,
        high=means[-1] if counts[1] else None,
        low_count=counts[0],
        high_count=counts[1],
    )
    if len(means) == 2:
        result.difference = means[1] - means[0]
        if scatter > ROUNDING:
            freedom = sum(counts) - 2
            result.cohens_d = float(result.difference / np.sqrt(scatter / freedom))
            result.t = result.cohens_d / (1 / counts[0] + 1 / counts[1]) ** 0.5
            result.p = float(2 * stdtr(freedom, -abs(result.t)))
    return result


def two_way_anova(values: Floats, is_high: Floats, liked: Floats) -> TwoWayAnova | None:
    from scipy.special import fdtrc

    known = ~np.isnan(values + is_high + liked)
    values, is_high, liked = values[known], is_high[known], liked[known]
    freedom = len(values) - 4
    if len(np.unique(2 * is_high + liked)) < 4 or freedom < 1:
        return None

    def unexplained(*factors: Floats) -> float:
        return float(np.linalg.lstsq(np.column_stack([values * 0 + 1, *factors]), values)[1][0])

    additive, full = unexplained(is_high, liked), unexplained(is_high, liked, is_high * liked)
    if full < ROUNDING:
        return None

    def effect(explained: float) -> Effect:
        f = max(explained, 0) / (full / freedom)
        return Effect(f=f, p=fdtrc(1, freedom, f))

    return TwoWayAnova(
        quality=effect(unexplained(liked) - additive),
        preference=effect(unexplained(is_high) - additive),
        interaction=effect(additive - full),
        residual_df=freedom,
    )


def pearson(first: Floats, second: Floats) -> float | None:
    known = ~np.isnan(first + second)
    if not known.any() or np.ptp(first[known]) == 0 or np.ptp(second[known]) == 0:
        return None
    return float(np.corrcoef(first[known], second[known])[0, 1])


def fleiss_kappa(subjects: NDArray[Any], ratings: Floats) -> float | None:
    """From a row per rating. Subjects may have different numbers of raters; one is too few."""
    known = ~np.isnan(ratings)
    if not known.any():
        return None
    rows, columns = numbered(subjects[known]), numbered(ratings[known])
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    table = table[table.sum(axis=1) > 1]
    if np.count_nonzero(table.sum(axis=0)) < 2:
        return None
    raters = table.sum(axis=1)
    observed = ((table * (table - 1)).sum(axis=1) / (raters * (raters - 1))).mean()
    by_chance = ((table / raters[:, None]).mean(axis=0) ** 2).sum()
    return float((observed - by_chance) / (1 - by_chance))
