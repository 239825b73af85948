"""Boosted trees that predict which link a page's next click goes to."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np

from models_core.links.examples import Example
from models_core.links.features import Table
from models_core.links.interest import first_links_first
from models_core.links.pages import Floats
from models_core.links.ranker import shares_by_page

# One thread: on a busy host, OpenMP's waiting costs far more than a second thread gives.
SETTINGS = {"num_threads": 1, "verbose": -1, "force_col_wise": True, "max_bin": 63, "seed": 0}
_RANKING = SETTINGS | {
    "num_leaves": 64,
    "max_depth": 8,
    "extra_trees": True,
    "min_data_in_leaf": 10,
    "min_sum_hessian_in_leaf": 0.2,
    "lambda_l2": 5,
    "feature_fraction": 0.35,
    "metric": "none",
    "feature_pre_filter": False,
}
LEARNING_RATE = 0.15
MOST_ROUNDS = 300
PATIENCE = 25


class Choices:
    """Each click as a choice among a page's links, in proportion to interest × exposure."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.sizes = np.array([len(example.clicks) for example in examples])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.weights = np.repeat([example.weight for example in examples], self.sizes)
        self.chosen = np.concatenate([e.clicks / e.clicks.sum() for e in examples])
        self.offsets = np.concatenate(
            [np.log(e.exposures) + first_links_first(len(e.clicks)) for e in examples]
        )

    def chances(self, scores: Floats) -> Floats:
        odds = np.exp(scores + self.offsets)
        return odds / np.repeat(np.add.reduceat(odds, self.starts), self.sizes)

    def derivatives(self, scores: Floats, _: Any) -> tuple[Floats, Floats]:
        chances = self.chances(scores)
        return self.weights * (chances - self.chosen), self.weights * chances * (1 - chances)

    def loss(self, scores: Floats, _: Any) -> tuple[str, float, bool]:
        return (
            "loss",
            -float((self.weights * self.chosen * np.log(self.chances(scores))).sum()),
            False,
        )


def fit_trees(
    table: Table,
    examples: Sequence[Example],
    rounds: int = MOST_ROUNDS,
    held_out: tuple[Table, Sequence[Example]] | None = None,
    steps: int = 1,
) -> lightgbm.Booster:
    """With `held_out`, it stops when more trees no longer help there. Each round is taken in
    so many smaller `steps`, which is slower and a little better."""
    data = lightgbm.Dataset(table, np.zeros(len(table)), params=_RANKING)
    stopping: dict[str, Any] = {}
    if held_out:
        stopping = {
            "valid_sets": [
                data.create_valid(held_out[0], np.zeros(len(held_out[0])), params=_RANKING)
            ],
            "feval": Choices(held_out[1]).loss,
            "callbacks": [lightgbm.early_stopping(PATIENCE, verbose=False)],
        }
    settings = _RANKING | {
        "objective": Choices(examples).derivatives,
        "learning_rate": LEARNING_RATE / steps,
    }
    return lightgbm.train(settings, data, rounds * steps, **stopping)


def predict_pages(trees: lightgbm.Booster, table: Table, sizes: Sequence[int]) -> list[Floats]:
    return shares_by_page(np.asarray(trees.predict(table, raw_score=True, num_threads=1)), sizes)
