"""Summaries and tests. Those on sums need no raw values, so they work on any number of views."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ROUNDING = 1e-12
KERNEL_REACH = 6
MAX_EXACT_PAIRS = 1_000_000


@dataclass(frozen=True)
class Moments:
    """Counts, sums and sums of squares, of one shape. What cannot be known is NaN."""

    counts: NDArray[Any]
    sums: Floats
    squares: Floats

    @classmethod
    def of_columns(cls, values: Floats, counted: NDArray[np.bool_]) -> "Moments":
        """Of each column, over the rows that `counted` marks."""
        kept = values * counted
        counts = np.broadcast_to(counted, values.shape).sum(axis=0)
        return cls(counts, kept.sum(axis=0), np.einsum("ij,ij->j", kept, kept))

    @property
    def means(self) -> Floats:
        return ratio(self.sums, self.counts)

    @property
    def scatter(self) -> Floats:
        """Sums of squared deviations from the mean."""
        scatter = self.squares - self.sums * np.nan_to_num(self.means)
        return np.where(scatter > ROUNDING * self.squares, scatter, 0.0)

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(ratio(self.scatter, self.counts * (self.counts - 1.0)))


def ratio(part: Any, whole: Any) -> Floats:
    """NaN where `whole` is 0."""
    return np.asarray(part, float) / np.where(np.asarray(whole) > 0, whole, np.nan)


def anova(groups: Moments) -> tuple[float, float] | None:
    """F and p of a one-way analysis of variance; None without two groups that vary within."""
    from scipy import special

    present = groups.counts > 0
    between_df, within_df = present.sum() - 1, groups.counts.sum() - present.sum()
    within = groups.scatter.sum()
    if between_df < 1 or within_df < 1 or within == 0:
        return None
    grand_mean = groups.sums.sum() / groups.counts.sum()
    between = groups.counts[present] @ (groups.means[present] - grand_mean) ** 2
    f = (between / between_df) / (within / within_df)
    return float(f), float(special.fdtrc(between_df, within_df, f))


def kolmogorov_smirnov(first: Floats, second: Floats) -> tuple[float, float] | None:
    """D and p of the two-sample test; None if a sample is empty."""
    from scipy.stats import ks_2samp

    if not (len(first) and len(second)):
        return None
    exact = len(first) * len(second) <= MAX_EXACT_PAIRS
    result = ks_2samp(first, second, method="exact" if exact else "asymp")
    return float(result.statistic), float(result.pvalue)


def density(values: Floats, points: Floats) -> Floats | None:
    """A Gaussian kernel estimate for values that cannot be negative; None if they do not vary."""
    if len(values) < 2 or np.ptp(values) == 0:
        return None
    width = values.std(ddof=1) * len(values) ** -0.2  # Scott's rule
    # What the kernels spill below zero is folded back.
    centres = np.append(values, -values[values < KERNEL_REACH * width])
    # scipy's gaussian_kde gives the same, in ten times the time.
    distances = np.subtract.outer(*(np.float32(each / width) for each in (points, centres)))
    heights = np.exp(-0.5 * np.minimum(distances**2, 4 * KERNEL_REACH**2)).sum(axis=1, dtype=float)
    return heights / (len(values) * width * np.sqrt(2 * np.pi))
