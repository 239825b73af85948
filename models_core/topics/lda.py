"""Latent Dirichlet allocation."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from models_core.topics.counts import Counts
from models_core.topics.estimator import Progress, TopicEstimator
from models_core.topics.fitted import Shares, TopicModel


class LDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TopicEstimator):
    """Topics of a matrix of word counts, by collapsed Gibbs sampling.

    After `fit`, `components_` (topics × words) holds each topic's counts plus `beta`,
    `document_counts_` the tokens by document and topic, and `model_` all that inference needs.
    """

    def fit(self, X: Any, y: object = None, progress: Progress | None = None) -> Self:
        rng = self._begin()
        sampler = self._sampler(Counts.from_matrix(X).canonical(), rng)
        self._advance(sampler, self.n_iter, progress)
        self._keep(TopicModel(sampler.word_topics(), self.alpha, self.beta), sampler)
        return self

    def transform(self, X: Any) -> Shares:
        """Documents × topics; each row sums to 1."""
        return self._fitted().transform(X, self._n_threads)

    def score(self, X: Any, y: object = None) -> float:
        """The mean log-probability of half of each document's tokens, given the other half."""
        counts = Counts.from_matrix(X).canonical().matrix()
        given = counts.copy()
        given.data = np.random.default_rng(0).binomial(counts.data, 0.5)
        mixtures, hidden = self.transform(given), counts - given
        if not hidden.nnz:
            raise ValueError("X holds too few words to score.")
        by_word = self.components_.T / self.components_.sum(axis=1)
        total = sum(
            row.data @ np.log(by_word[row.indices] @ mixture)
            for row, mixture in zip(hidden, mixtures, strict=True)
        )
        return float(total / hidden.sum())
