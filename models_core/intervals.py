"""Intervals for a share of views."""

from typing import Any

Z_95 = 1.959964


def wilson_interval(hits: float, trials: float) -> tuple[float, float] | None:
    """The 95% Wilson score interval, which stays honest for few trials and at 0 or 1."""
    if trials <= 0:
        return None
    low, high = wilson_bounds(hits, trials)
    return (low if hits > 0 else 0.0, high if hits < trials else 1.0)


def wilson_bounds(hits: Any, trials: Any) -> tuple[Any, Any]:
    """Its two ends, for numbers or arrays of them. `trials` is above 0."""
    centre = hits + Z_95**2 / 2
    reach = Z_95 * (hits * (trials - hits) / trials + Z_95**2 / 4) ** 0.5
    scale = trials + Z_95**2
    return (centre - reach) / scale, (centre + reach) / scale
