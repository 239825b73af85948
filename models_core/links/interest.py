"""From clicks and sightings to each link's share of a page's interest."""

from collections.abc import Sequence

import numpy as np

from models_core.links.pages import Floats, History

# How many views, or clicks, it takes to outweigh what is expected of a page.
PRIOR_VIEWS = 5
UNTRAINED_PRIOR = 10.0
REACH_DEPTHS = np.linspace(0, 1, 11)


def first_links_first(count: int) -> Floats:
    """The logarithms of the shares that are expected where nothing else is known."""
    return -0.5 * np.log(np.arange(count) + 3)


def shares_of(logarithms: Floats) -> Floats:
    weights = np.exp(logarithms - logarithms.max(initial=-np.inf))
    return weights / weights.sum()


def exposure(history: History, usual: Floats | float = 1.0) -> Floats:
    """The share of views that saw each link. Few views lean on what is `usual` at its depth."""
    return (history.seen + PRIOR_VIEWS * usual) / (history.views + PRIOR_VIEWS)


def usual_reach(depths: Sequence[Floats], histories: Sequence[History]) -> Floats:
    """The share of views that get to each of REACH_DEPTHS; all, on a site with no tracked ones."""
    seen, views = np.full((2, len(REACH_DEPTHS)), 1e-6)
    for depth, history in zip(depths, histories, strict=True):
        nearness = np.exp(-(((depth[:, None] - REACH_DEPTHS) / 0.15) ** 2))
        weight = 1 / (history.views + PRIOR_VIEWS)
        seen += weight * history.seen @ nearness
        views += weight * history.views * nearness.sum(axis=0)
    return np.maximum(seen / views, 0.01)


def reach_at(reach: Floats, depths: Floats) -> Floats:
    return np.interp(depths, REACH_DEPTHS, reach)


def blend(predicted: Floats, clicks: Floats, exposures: Floats, prior_clicks: float) -> Floats:
    """The posterior mean of a gamma prior. A link that nobody saw keeps its predicted share."""
    chances = clicks.sum() * exposures / (predicted @ exposures or 1)
    rates = (prior_clicks * predicted + clicks) / (prior_clicks + chances)
    return rates / rates.sum()
