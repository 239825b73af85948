"""Intervals for a share of views."""

from math import sqrt

Z_95 = 1.959964


def wilson_interval(hits: float, trials: float) -> tuple[float, float] | None:
    """The 95% Wilson score interval, which stays honest for few trials and at 0 or 1."""
    if trials <= 0:
        return None
    centre = hits + Z_95**2 / 2
    reach = Z_95 * sqrt(hits * (trials - hits) / trials + Z_95**2 / 4)
    scale = trials + Z_95**2
    return (
        (centre - reach) / scale if hits > 0 else 0.0,
        (centre + reach) / scale if hits < trials else 1.0,
    )
