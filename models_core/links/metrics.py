"""How good a page's ranking is."""

import numpy as np
from scipy.stats import ttest_1samp

from models_core.links.pages import Floats

CUT_OFFS = (1, 2, 5, 10)
LEAST_PAGES_TO_TEST = 4
SIGNIFICANT = 0.05


def ndcg(scores: Floats, gains: Floats) -> Floats:
    """At each of CUT_OFFS. Tied links share their gains, so equal scores rank at random."""
    discounts = 1 / np.log2(np.arange(len(gains)) + 2)
    best = _up_to_cut_offs(np.sort(gains)[::-1] * discounts)
    return _up_to_cut_offs(_ranked(scores, gains) * discounts) / best


def cumulative_precision(scores: Floats, clicks: Floats) -> Floats:
    """The share of the clicks that go to the first links, at each of CUT_OFFS."""
    return _up_to_cut_offs(_ranked(scores, clicks)) / clicks.sum()


def _ranked(scores: Floats, gains: Floats) -> Floats:
    _, ties, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    return np.repeat(np.bincount(ties, gains) / sizes, sizes)


def _up_to_cut_offs(values: Floats) -> Floats:
    return np.cumsum(values)[np.minimum(CUT_OFFS, len(values)) - 1]


def p_value(gains: Floats) -> float | None:
    """That the pages gain nothing on average, by a one-sided t-test. None if it cannot be told."""
    if len(gains) < LEAST_PAGES_TO_TEST or not np.ptp(gains):
        return None
    return float(ttest_1samp(gains, 0, alternative="greater").pvalue)


def is_significant(gains: Floats) -> bool:
    p = p_value(gains)
    return p is not None and p < SIGNIFICANT
