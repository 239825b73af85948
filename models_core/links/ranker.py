"""Turns the trees' scores into each link's share of its page's interest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_core.links.features import Features, as_table
from models_core.links.forest import Forest
from models_core.links.interest import first_links_first, shares_of
from models_core.links.pages import Floats


class Ranker(NamedTuple):
    trees: Forest
    groups: Sequence[str]
    prior_clicks: float
    """How many of a page's own clicks weigh as much as the prediction."""

    def predict(self, features: Features, sizes: Sequence[int]) -> list[Floats]:
        return shares_by_page(self.trees.raw_scores(as_table(features, self.groups)), sizes)


def shares_by_page(scores: Floats, sizes: Sequence[int]) -> list[Floats]:
    """`scores` holds the pages' links, end to end."""
    pages = np.split(scores, np.cumsum(sizes)[:-1])
    return [shares_of(page + first_links_first(len(page))) for page in pages]
