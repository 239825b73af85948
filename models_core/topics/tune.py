"""TUNE (Lagun and Lalmas, 2016): topics shaped by both the words and how articles were read."""

from functools import cache
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, RegressorMixin, TransformerMixin
from sklearn.linear_model import ridge_regression
from sklearn.utils import Tags, check_array
from sklearn.utils._param_validation import Interval
from threadpoolctl import ThreadpoolController

from models_core.topics import dirichlet
from models_core.topics.counts import Counts
from models_core.topics.estimator import Progress, Seed, TopicEstimator, as_weights
from models_core.topics.fitted import ProfileModel, Shares, TopicModel
from models_core.topics.sampler import Sampler

ASSUMED_VIEWS = 200
PSEUDO_VIEWS = 4
PSEUDO_ARTICLES = 5
HALF_WEIGHT_VIEWS = 50
SWEEPS_PER_UPDATE = 10
_RIDGE = 0.1
_thread_pools = cache(ThreadpoolController)  # Finding them takes longer than a small fit.


class Tune(ClassNamePrefixFeaturesOutMixin, TransformerMixin, RegressorMixin, TopicEstimator):
    """LDA in which each topic also has a Dirichlet distribution over engagement profiles.

    A token is pulled towards a topic by that density at its article's profile, raised to `power`.
    1 is the paper's setting, which drowns out the words; 0 is plain LDA.

    Beside the attributes of `LDA`, `psi_` (topics × levels) holds the Dirichlet parameters and
    `topic_profiles_` their means. Both are 0 for a level that no article shows.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TopicEstimator._parameter_constraints,
        "power": [Interval(Real, 0, 100, closed="both")],
    }
    model_: ProfileModel

    def __init__(
        self,
        n_topics: int = 50,
        alpha: float = 1.0,
        beta: float = 0.1,
        n_iter: int = 200,
        n_jobs: int | None = 1,
        random_state: Seed = 0,
        power: float = 0.3,
    ) -> None:
        super().__init__(n_topics, alpha, beta, n_iter, n_jobs, random_state)
        self.power = power

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags

    def fit(
        self,
        X: Any,
        profiles: ArrayLike,
        views: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """`profiles` has a row of shares or counts per article; all zeros means never read.

        With `views`, an article that few have read is smoothed more and weighs less.
        """
        rng = self._begin()
        counts = Counts.from_matrix(X).canonical()
        shares, views = _checked_profiles(profiles, views, counts.n_documents)
        weights = views / (views + HALF_WEIGHT_VIEWS)
        mean = np.average(shares, axis=0, weights=weights)
        levels = mean > 0
        smoothed = (shares * views[:, None] + PSEUDO_VIEWS * mean) / (views[:, None] + PSEUDO_VIEWS)

        sampler = self._sampler(counts, rng)
        self.psi_ = np.zeros((self.n_topics, len(mean)))
        self.psi_[:, levels] = self._sample(sampler, smoothed[:, levels], weights, progress)
        self.topic_profiles_ = self.psi_ / self.psi_.sum(axis=1, keepdims=True)

        # A draft has no profile to pull on its topics, so regress on topics from the text alone.
        words = sampler.word_topics()
        topics = TopicModel(words, self.alpha, self.beta).transform(X, self._n_threads)
        coefficients = mean + _ridge(topics, shares - mean, weights)
        self._keep(ProfileModel(words, self.alpha, self.beta, coefficients), sampler)
        return self

    def transform(self, X: Any) -> Shares:
        """Documents × topics, from the text alone; each row sums to 1."""
        return self._fitted().transform(X, self._n_threads)

    def predict(self, X: Any) -> Shares:
        """Documents × levels; each row sums to 1."""
        model = self._fitted()
        return model.profiles(model.transform(X, self._n_threads))

    def _sample(
        self,
        sampler: Sampler,
        profiles: Shares,
        weights: NDArray[np.float64],
        progress: Progress | None,
    ) -> NDArray[np.float64]:
        """Alternate sweeps with estimates of psi, and return the last."""
        if profiles.shape[1] == 1:
            self._advance(sampler, self.n_iter, progress)
            return np.ones((self.n_topics, 1))
        logs = np.log(np.maximum(profiles, 1e-12))
        prior = PSEUDO_ARTICLES * np.average(logs, axis=0, weights=weights)
        rows = sampler.corpus.documents
        table = sampler.document_counts[:, : self.n_topics]
        # The column of ones gives the topics' weights in one product, and their normalisers in the
        # other. einsum, unlike BLAS, leaves no threads spinning beside the sampler's.
        terms = np.column_stack([logs[rows], np.ones(len(rows))]).astype(np.float32)
        per_token = (terms * (weights[rows] / table.sum(axis=1))[:, None]).astype(np.float32)
        is_unread = weights[rows] == 0
        while True:
            # psi settles as the topics do, so its updates can grow rarer.
            n_sweeps = max(SWEEPS_PER_UPDATE, sampler.n_sweeps // 2)
            self._advance(sampler, min(n_sweeps, self.n_iter - sampler.n_sweeps), progress)
            sums = np.einsum("dl,dk->lk", per_token, table.astype(np.float32)).T
            psi = dirichlet.estimate((sums[:, :-1] + prior) / (sums[:, -1:] + PSEUDO_ARTICLES))
            if sampler.n_sweeps == self.n_iter:
                return psi
            exponents = self.power * np.vstack([psi.T - 1, dirichlet.log_normaliser(psi)])
            log_pull = np.einsum("dl,lk->dk", terms, exponents.astype(np.float32, "C"))
            log_pull[is_unread] = 0
            sampler.set_pull(log_pull)


def _checked_profiles(
    profiles: ArrayLike, views: ArrayLike | None, n_articles: int
) -> tuple[Shares, NDArray[np.float64]]:
    shape = np.shape(profiles)
    if len(shape) != 2 or shape[0] != n_articles:
        raise ValueError(
            f"profiles must have {n_articles} rows, as X has, and a column per level, "
            f"not the shape {shape}."
        )
    table = check_array(profiles, dtype=np.float64, input_name="profiles")
    if not ((table >= 0) & (table < 1e100)).all():
        raise ValueError("profiles must hold shares or counts, which cannot be negative or vast.")
    sums = table.sum(axis=1, keepdims=True)
    if views is None:
        views = np.full(n_articles, ASSUMED_VIEWS)
    known = as_weights(views, "views", n_articles) * (sums[:, 0] > 0)
    if not known.any():
        raise ValueError("No article has both a profile and views to learn from.")
    return table / np.where(sums > 0, sums, 1), known


def _ridge(topics: Shares, targets: Shares, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Coefficients for centred targets. Topics sum to 1, so they absorb the intercept."""
    centre = np.average(topics, axis=0, weights=weights)
    # Waking the threads of BLAS would take longer than the solving.
    with _thread_pools().limit(limits=1):
        slopes = ridge_regression(topics - centre, targets, _RIDGE, sample_weight=weights)
    slopes = slopes.reshape(targets.shape[1], -1).T
    return slopes - centre @ slopes
