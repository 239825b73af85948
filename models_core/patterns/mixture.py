"""The estimator."""

import heapq
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from models_core.patterns.em import Chains, climb, random_chains
from models_core.patterns.steps import Floats, Steps, count_steps

Sequences = Iterable[Sequence[int]]

# Restarts only have to find the right hill, so they run on few rows and stop early.
RESTART_ROWS = 2000
RESTART_ROUNDS = 15
COMPARISON_ROWS = 30_000


class MarkovMixture(BaseEstimator):
    """A mixture of first-order Markov chains, each with its own start and its own way to end.

    `n_components` is a number, or several, such as `range(1, 9)`. Of several, each is fitted on
    half of the sequences, and the smallest wins whose likelihood on the other half is within two
    standard errors of the best. `smoothing` is a pseudo-count on every step.

    After `fit`, largest component first: `weights_`, `starts_` (components × states),
    `transitions_` (components × states × states) and `exits_` (components × states), which is
    what a row of `transitions_` lacks to 1. `held_out_` maps each candidate to its mean
    log-likelihood.
    """

    def __init__(
        self,
        n_components: int | Sequence[int] = 6,
        *,
        n_states: int | None = None,
        n_init: int = 24,
        smoothing: float = 0.1,
        max_iter: int = 200,
        tol: float = 1e-7,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.n_states = n_states
        self.n_init = n_init
        self.smoothing = smoothing
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, sequences: Sequences, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """`sequences` are lists of state numbers; `sample_weight` says how often each was seen."""
        candidates = self._candidates()
        steps, _ = count_steps(sequences, sample_weight, self.n_states)
        steps = steps.reweighted(steps.weights)
        if not len(steps.weights):
            raise ValueError("There are no sequences to fit.")
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.held_out_: dict[int, float] = {}
        if len(candidates) > 1:
            start = self._choose(candidates, steps, random)
        else:
            (start,) = self._best_restarts(candidates, steps, random)
        chains, _ = climb(start, steps, self.smoothing, self.max_iter, self.tol)
        order = np.argsort(-chains.log_weights, kind="stable")
        self.chains_ = Chains(chains.log_weights[order], chains.log_moves[order])
        moves = np.exp(self.chains_.log_moves)
        self.n_components_, self.n_states_ = len(order), steps.n_states
        self.weights_ = np.exp(self.chains_.log_weights)
        self.starts_, self.exits_ = moves[:, -1, :-1], moves[:, :-1, -1]
        self.transitions_ = moves[:, :-1, :-1]
        return self

    def predict_proba(self, sequences: Sequences) -> Floats:
        """Sequences × components."""
        return self._explain(sequences)[1]

    def predict(self, sequences: Sequences) -> NDArray[np.intp]:
        return self.predict_proba(sequences).argmax(axis=1)

    def score_samples(self, sequences: Sequences) -> Floats:
        """Each sequence's log-likelihood."""
        return self._explain(sequences)[0]

    def score(self, sequences: Sequences, y: None = None) -> float:
        return float(self.score_samples(sequences).mean())

    def typical_sequences(self, component: int, count: int = 3) -> list[tuple[list[int], float]]:
        """A component's likeliest sequences with their probabilities, by best-first search."""
        check_is_fitted(self)
        costs, end = -self.chains_.log_moves[component], self.n_states_
        found: list[tuple[list[int], float]] = []
        visits = [0] * end
        paths = [(float(cost), [state]) for state, cost in enumerate(costs[end])]
        heapq.heapify(paths)
        while len(found) < count:
            cost, path = heapq.heappop(paths)
            if path[-1] == end:
                found.append((path[:-1], float(np.exp(-cost))))
            elif visits[path[-1]] < count:
                visits[path[-1]] += 1
                for state, more in enumerate(costs[path[-1]]):
                    heapq.heappush(paths, (cost + more, [*path, state]))
        return found

    def _explain(self, sequences: Sequences) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        steps, rows = count_steps(sequences, None, self.n_states_)
        likelihoods, posterior = self.chains_.explain(steps)
        return likelihoods[rows], posterior.T[rows]

    def _candidates(self) -> list[int]:
        candidates = np.unique(self.n_components).tolist()
        counts = [*(candidates or [0]), self.n_init, self.max_iter]
        if not all(isinstance(count, Integral) and int(count) >= 1 for count in counts):
            raise ValueError("n_components, n_init and max_iter must be whole and at least 1.")
        if not self.smoothing > 0:
            raise ValueError("smoothing must be above 0, or an unseen step would be impossible.")
        return candidates

    def _best_restarts(
        self, sizes: list[int], steps: Steps, random: np.random.Generator
    ) -> list[Chains]:
        few, more = (steps.thinned(rows, random) for rows in (RESTART_ROWS, COMPARISON_ROWS))
        parallel = Parallel(n_jobs=self.n_jobs)
        tried = parallel(
            delayed(climb)(
                random_chains(size, steps.n_states, seed),
                few,
                self.smoothing,
                RESTART_ROUNDS,
                self.tol,
            )
            for size in sizes
            for seed in random.integers(2**32, size=self.n_init)
        )
        best = (
            max(tried[first : first + self.n_init], key=lambda run: run[1])[0]
            for first in range(0, len(tried), self.n_init)
        )
        climbed = parallel(
            delayed(climb)(chains, more, self.smoothing, self.max_iter, self.tol) for chains in best
        )
        return [chains for chains, _ in climbed]

    def _choose(self, sizes: list[int], steps: Steps, random: np.random.Generator) -> Chains:
        known, unseen = steps.halves(random)
        if not (len(known.weights) and len(unseen.weights)):
            return self._best_restarts(sizes[:1], steps, random)[0]
        fitted = self._best_restarts(sizes, known, random)
        likelihoods = np.array([chains.explain(unseen)[0] for chains in fitted])
        means = np.average(likelihoods, axis=1, weights=unseen.weights)
        self.held_out_ = dict(zip(sizes, means.tolist(), strict=True))
        # Paired by sequence, which leaves only the noise of the comparison itself.
        deviations = likelihoods - means[:, None]
        variances = np.average((deviations - deviations[means.argmax()]) ** 2, 1, unseen.weights)
        errors = np.sqrt(variances / unseen.weights.sum())
        return fitted[int(np.argmax(means + 2 * errors >= means.max()))]
