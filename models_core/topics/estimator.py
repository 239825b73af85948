"""What the three estimators share: their settings, the chain, and the fitted attributes."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval

from models_core.topics.counts import Counts
from models_core.topics.fitted import TopicModel
from models_core.topics.sampler import Sampler

# Called with the sweeps done and the sweeps in all. An exception that it raises stops the fit.
Progress = Callable[[int, int], object]
Seed = int | np.random.RandomState | None

MAX_TOPICS = 10_000
# Between these, no product of weights leaves the range of float32.
_PRIOR = Interval(Real, 1e-8, 1e8, closed="both")


class TopicEstimator(BaseEstimator):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_topics": [Interval(Integral, 1, MAX_TOPICS, closed="both")],
        "alpha": [_PRIOR],
        "beta": [_PRIOR],
        "n_iter": [Interval(Integral, 0, 2**31, closed="left")],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }
    model_: TopicModel

    def __init__(
        self,
        n_topics: int = 50,
        alpha: float = 1.0,
        beta: float = 0.1,
        n_iter: int = 200,
        n_jobs: int | None = 1,
        random_state: Seed = 0,
    ) -> None:
        self.n_topics = n_topics
        self.alpha = alpha
        self.beta = beta
        self.n_iter = n_iter
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    def log_likelihood(self) -> float:
        """log P(words, topics) per token, in the last state of the chain."""
        model = self._fitted()
        by_topic = _log_evidence(model.word_counts.T, model.beta)
        by_document = _log_evidence(self.document_counts_, model.alpha)
        return (by_topic + by_document) / int(self.document_counts_.sum())

    def _fitted(self) -> Any:
        # check_is_fitted takes as long as the inference on a short text.
        if not hasattr(self, "model_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        return self.model_

    @property
    def _n_threads(self) -> int:
        return 1 if self.n_jobs == 1 else effective_n_jobs(self.n_jobs)

    def _begin(self) -> np.random.Generator:
        self._validate_params()
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31, size=4))

    def _sampler(self, counts: Counts, rng: np.random.Generator) -> Sampler:
        return Sampler(counts, self.n_topics, self.alpha, self.beta, self._n_threads, rng)

    def _advance(self, sampler: Sampler, n_sweeps: int, progress: Progress | None) -> None:
        sampler.run(n_sweeps, lambda done: progress(done, self.n_iter) if progress else None)

    def _keep(self, model: TopicModel, sampler: Sampler) -> None:
        self.components_ = (model.word_counts + float(self.beta)).T
        self.document_counts_ = sampler.document_topics()
        self.n_features_in_ = model.n_words
        self._n_features_out = model.n_topics
        self.n_iter_ = sampler.n_sweeps
        self.model_ = model


def as_weights(values: ArrayLike, name: str, length: int) -> NDArray[np.float64]:
    """One finite, non-negative number for each of `length` rows."""
    weights = np.asarray(values, np.float64)
    if weights.shape != (length,):
        raise ValueError(f"{name} must be {length} numbers, not of the shape {weights.shape}.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"{name} must be finite and not negative.")
    return weights


def _log_evidence(counts: NDArray[np.int32], prior: float) -> float:
    """Of each row's draws, under a multinomial with a symmetric Dirichlet prior; summed."""
    prior_sum = prior * counts.shape[1]
    cells = gammaln(counts[counts > 0] + prior) - gammaln(prior)
    rows = gammaln(prior_sum) - gammaln(counts.sum(axis=1) + prior_sum)
    return float(cells.sum() + rows.sum())
