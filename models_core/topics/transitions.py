"""Joint transition topics: the topics of following a link."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import Interval

from models_core.topics.counts import MAX_TOKENS, Counts, as_rows
from models_core.topics.estimator import Progress, Seed, TopicEstimator, as_weights
from models_core.topics.fitted import Shares, TransitionModel
from models_core.topics.pairs import as_pairs, paired_pages, sample_pairs, shorten


class JointTransitionTopics(TopicEstimator):
    """LDA whose document is a transition: the words of both its pages share one mixture.

    It learns from at most `max_pairs` distinct pairs, kept in `pairs_`, and from at most
    `page_tokens` tokens of a page. So neither clicks nor long pages add to the cost.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TopicEstimator._parameter_constraints,
        "max_pairs": [Interval(Integral, 1, None, closed="left")],
        "page_tokens": [Interval(Integral, 1, MAX_TOKENS, closed="both")],
    }
    model_: TransitionModel

    def __init__(
        self,
        n_topics: int = 50,
        alpha: float = 1.0,
        beta: float = 0.1,
        n_iter: int = 200,
        n_jobs: int | None = 1,
        random_state: Seed = 0,
        max_pairs: int = 10_000,
        page_tokens: int = 300,
    ) -> None:
        super().__init__(n_topics, alpha, beta, n_iter, n_jobs, random_state)
        self.max_pairs = max_pairs
        self.page_tokens = page_tokens

    def fit(
        self,
        X: Any,
        pairs: ArrayLike,
        clicks: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """`pairs` are (source, destination) rows of `X`; each counts as one click by default."""
        rng = self._begin()
        rows = as_rows(X)
        pairs = as_pairs(pairs, rows.shape[0])
        clicks = as_weights(np.ones(len(pairs)) if clicks is None else clicks, "clicks", len(pairs))
        sample = sample_pairs(pairs, clicks, self.max_pairs, rng)
        pages, places = paired_pages(rows, sample)
        texts = shorten(pages, self.page_tokens).matrix()
        transitions = Counts.from_matrix(texts[places[:, 0]] + texts[places[:, 1]]).canonical()

        sampler = self._sampler(transitions, rng)
        self._advance(sampler, self.n_iter, progress)
        self.pairs_ = sample
        words = sampler.word_topics()
        self._keep(TransitionModel(words, self.alpha, self.beta, self.page_tokens), sampler)
        return self

    def transform(self, X: Any, pairs: ArrayLike) -> tuple[Shares, Shares, Shares]:
        """Pairs × topics for the source, the destination and the transition; rows sum to 1."""
        return self._fitted().transform_pairs(X, pairs, self._n_threads)

    def fit_transform(
        self, X: Any, pairs: ArrayLike, **fit_params: Any
    ) -> tuple[Shares, Shares, Shares]:
        return self.fit(X, pairs, **fit_params).transform(X, pairs)
