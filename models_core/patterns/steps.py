"""Sequences reduced to what a Markov chain sees of them: how often each step was taken."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Floats = NDArray[np.float64]
MAX_STATES = 1000


@dataclass(frozen=True)
class Steps:
    """A row per distinct sequence, a column per pair of states.

    One more state, numbered `n_states`, stands for the start as a source and the end as a target.
    """

    counts: Any
    weights: Floats
    n_states: int

    def reweighted(self, weights: NDArray[Any]) -> "Steps":
        kept = weights > 0
        return Steps(self.counts[kept], weights[kept].astype(float), self.n_states)

    def halves(self, random: np.random.Generator) -> tuple["Steps", "Steps"]:
        whole = np.floor(self.weights)
        first = random.binomial(whole.astype(np.int64), 0.5) + (self.weights - whole) / 2
        return self.reweighted(first), self.reweighted(self.weights - first)

    def thinned(self, rows: int, random: np.random.Generator) -> "Steps":
        """About `rows` rows with the same expected weights; the heavy ones are kept as they are."""
        if len(self.weights) <= rows:
            return self
        chance = self.weights * (rows / self.weights.sum())
        for _ in range(10):
            chance = np.minimum(1, chance * (rows / chance.sum()))
        return self.reweighted((random.random(len(chance)) < chance) * self.weights / chance)


def count_steps(
    sequences: Iterable[Sequence[int]], weights: ArrayLike | None, n_states: int | None
) -> tuple[Steps, NDArray[np.intp]]:
    """The distinct sequences' steps, and each sequence's row among them."""
    distinct: dict[tuple[int, ...], int] = {}
    try:
        rows = np.fromiter(
            (distinct.setdefault(tuple(each), len(distinct)) for each in sequences), np.intp
        )
    except TypeError:
        raise ValueError("Each sequence must be a list of state numbers.") from None
    states = _checked_states(np.array(list(chain.from_iterable(distinct))), n_states)
    n_states = n_states or int(states.max(initial=0)) + 1
    lengths = np.fromiter(map(len, distinct), np.intp)
    ends = np.cumsum(lengths)
    sources = np.insert(states, ends - lengths, n_states)
    targets = np.insert(states, ends, n_states)
    counts = sparse.csr_array(
        (
            np.ones(len(sources)),
            sources * (n_states + 1) + targets,
            np.concatenate([[0], np.cumsum(lengths + 1)]),
        ),
        shape=(len(distinct), (n_states + 1) ** 2),
    )
    counts.sum_duplicates()
    totals = np.bincount(rows, _checked_weights(weights, len(rows)), len(distinct))
    return Steps(counts, totals.astype(float), n_states), rows


def _checked_states(states: NDArray[Any], n_states: int | None) -> NDArray[np.int32]:
    limit = n_states or MAX_STATES
    if states.dtype.kind not in "iuf" or not np.isin(states, np.arange(limit)).all():
        raise ValueError(f"States must be whole numbers from 0 to {limit - 1}.")
    return states.astype(np.int32)


def _checked_weights(weights: ArrayLike | None, count: int) -> Floats:
    checked = np.ones(count) if weights is None else np.asarray(weights, float)
    if checked.shape != (count,) or not (np.isfinite(checked) & (checked >= 0)).all():
        raise ValueError("sample_weight must hold one finite number of 0 or more per sequence.")
    return checked
