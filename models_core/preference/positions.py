"""The clicks that teasers would get from their positions alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_core.preference.readings import Floats, numbered

SLOPES = np.linspace(0, -2.5, 51)
PRIOR_ARTICLES = 3
PRIOR_CLICKS = 10


def expected_clicks(
    surfaces: NDArray[Any],
    positions: NDArray[Any],
    impressions: Floats,
    clicks: Floats,
) -> Floats:
    """For rows that each sum one article at one position (from 1) of one kind of list.

    The rate falls as a power of the position, and each position departs from that as far as other
    articles have shown there. So a story that never left the top is not held against itself.
    """
    curve = np.zeros(len(positions))
    for surface in np.unique(surfaces):
        rows = surfaces == surface
        curve[rows] = _power_curve(positions[rows], impressions[rows], clicks[rows])
    places = numbered(surfaces * (positions.max(initial=0) + 1) + positions)
    other_articles, other_clicks, other_curve = (
        np.bincount(places, values)[places] - values
        for values in (np.ones(len(places)), clicks, curve)
    )
    departure = (other_clicks + PRIOR_CLICKS) / (other_curve + PRIOR_CLICKS)
    return curve * departure ** (other_articles / (other_articles + PRIOR_ARTICLES))


def _power_curve(positions: NDArray[Any], impressions: Floats, clicks: Floats) -> Floats:
    """The Poisson fit, over a grid of slopes."""
    distinct, places = np.unique(positions, return_inverse=True)
    shapes = distinct.astype(float) ** SLOPES[:, None]
    shapes /= (shapes @ np.bincount(places, impressions))[:, None]
    best = (np.log(shapes) @ np.bincount(places, clicks)).argmax()
    return clicks.sum() * shapes[best][places] * impressions
