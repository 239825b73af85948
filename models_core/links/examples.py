"""The pages that can be learnt from."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from models_core.links.interest import exposure, reach_at, usual_reach
from models_core.links.pages import Floats, History

if TYPE_CHECKING:
    from models_core.links.corpus import Corpus

# A page with this many clicks weighs half as much as the most clicked.
HALF_WEIGHT_CLICKS = 25
FOLDS = 5


class Example(NamedTuple):
    row: int
    """In the corpus."""
    history: History
    exposures: Floats

    @property
    def clicks(self) -> Floats:
        return self.history.clicks

    @property
    def shares(self) -> Floats:
        """By clicks per view that saw the link."""
        rates = self.clicks / self.exposures
        return rates / rates.sum()

    @property
    def weight(self) -> float:
        total = float(self.clicks.sum())
        return total / (total + HALF_WEIGHT_CLICKS)


class Examples(NamedTuple):
    pages: list[Example]
    reach: Floats
    """At each of REACH_DEPTHS."""


def find_examples(corpus: "Corpus", histories: Mapping[int, History]) -> Examples:
    """A page without clicks is unlabelled, and one with a single link offered no choice."""
    known = {
        row: history
        for row, text in enumerate(corpus.texts)
        if (history := histories.get(text.page.key))
    }
    depths = {row: corpus.texts[row].depths for row in known}
    reach = usual_reach(list(depths.values()), list(known.values()))
    pages = [
        Example(row, history, exposure(history, reach_at(reach, depths[row])))
        for row, history in known.items()
        if len(history.clicks) > 1 and history.clicks.any()
    ]
    return Examples(pages, reach)


def split(
    pages: list[Example], fold: int, folds: int = FOLDS
) -> tuple[list[Example], list[Example]]:
    """Those outside a fold, and those in it."""
    is_held = np.random.default_rng(0).permutation(len(pages)) % folds == fold
    return (
        [page for page, held in zip(pages, is_held, strict=True) if not held],
        [page for page, held in zip(pages, is_held, strict=True) if held],
    )
