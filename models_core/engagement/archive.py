"""What a predictor remembers of the articles it learnt from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_core.engagement.features import Features
from models_core.engagement.targets import Floats, Outcomes, Rows
from models_core.engagement.texts import Texts

KEYWORDS = 48
TYPICAL_ARTICLES = 3
LEAST_SIMILARITY = 0.05


@dataclass(frozen=True)
class Archive:
    keywords: NDArray[np.int32]
    """Articles × the columns of their most telling words."""
    keyword_weights: NDArray[np.float32]
    outcomes: Outcomes
    text_words: Floats
    topics: NDArray[np.float32]
    """Articles × topics."""
    word_means: Floats

    @classmethod
    def of(
        cls, texts: Texts, features: Features, outcomes: Outcomes, is_content: NDArray[np.bool_]
    ) -> Self:
        topics = features.groups.get("lda", np.empty((len(texts), 0)))
        return cls(
            *_keywords(features.words, is_content),
            outcomes,
            texts.text_words,
            topics.astype(np.float32),
            features.words.mean(axis=0),
        )

    @cached_property
    def usual(self) -> Floats:
        return self.outcomes.means()

    @cached_property
    def usual_words(self) -> int:
        return round(np.median(self.text_words))

    @cached_property
    def topic_sizes(self) -> Rows:
        """For each topic, the articles whose main one it is."""
        return (self.topics == self.topics.max(axis=1, keepdims=True, initial=0)).sum(axis=0)

    @cached_property
    def typical(self) -> Rows:
        """Topics × the articles that are most about it."""
        return np.argsort(-self.topics.T)[:, :TYPICAL_ARTICLES].copy()

    @cached_property
    def topic_outcomes(self) -> Floats:
        """Topics × targets. Squared shares let the articles that are mostly about it speak."""
        return self.outcomes.means(self.topics.T.astype(float) ** 2)

    def similar(self, words: csr_array, limit: int) -> tuple[Rows, Floats]:
        """The articles nearest to one row of word features, and the cosines of their keywords."""
        if not words.nnz:
            return np.empty(0, np.intp), np.empty(0)
        query = words.toarray()[0].astype(np.float32)
        cosines = np.einsum("ij,ij->i", query.take(self.keywords), self.keyword_weights)
        (near,) = np.nonzero(cosines >= LEAST_SIMILARITY)
        best = near[np.argsort(-cosines[near])[:limit]]
        return best, cosines[best].astype(float)


def _keywords(
    words: csr_array, is_content: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    columns = np.zeros((words.shape[0], KEYWORDS), np.int32)
    weights = np.zeros(columns.shape, np.float32)
    values = words.data * is_content[words.indices]
    for row, (start, end) in enumerate(zip(words.indptr, words.indptr[1:], strict=False)):
        best = start + np.argsort(-values[start:end])[:KEYWORDS]
        columns[row, : len(best)], weights[row, : len(best)] = words.indices[best], values[best]
    return columns, weights / (np.linalg.norm(weights, axis=1, keepdims=True) + np.float32(1e-9))
