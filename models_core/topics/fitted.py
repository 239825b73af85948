"""Fitted topic models as plain arrays: inference, saving and loading, without scikit-learn."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models_core.topics.counts import Counts, as_rows
from models_core.topics.pairs import as_pairs, paired_pages, shorten
from models_core.topics.paths import kernel
from models_core.topics.tables import aligned_rows

Shares = NDArray[np.float64]

TEXT_STEPS = 20
# A pair starts from its pages' own topics, which are already close.
PAIR_STEPS = 5
_CHUNK = 256
_ONE_TEXT = np.zeros((1, 1), np.int64)


@dataclass(frozen=True, eq=False)
class TopicModel:
    """What `LDA` learns. Inference is deterministic, and ignores words that training never saw."""

    word_counts: NDArray[np.int32]  # words × topics
    alpha: float
    beta: float

    def to_bytes(self) -> bytes:
        """The model as an .npz file."""
        file = io.BytesIO()
        np.savez_compressed(file, **{f.name: getattr(self, f.name) for f in fields(self)})
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            return cls(**{f.name: arrays[f.name][()] for f in fields(cls)})

    @property
    def n_words(self) -> int:
        return self.word_counts.shape[0]

    @property
    def n_topics(self) -> int:
        return self.word_counts.shape[1]

    def transform(self, X: Any, n_threads: int = 1) -> Shares:
        """Documents × topics; each row sums to 1."""
        counts = Counts.from_matrix(self._checked_rows(X))
        return self._shares(self._infer_each(counts, n_threads))

    def transform_words(self, words: ArrayLike, counts: ArrayLike | None = None) -> Shares:
        """The topics of one text, from its word numbers: one for each token, or with counts."""
        words = np.asarray(words)
        if words.ndim != 1 or (words.size and words.dtype.kind not in "iu"):
            raise ValueError("words must be a list of word numbers.")
        if counts is None:
            words, counts = np.unique(words, return_counts=True)
        counts = np.asarray(counts)
        if counts.shape != words.shape:
            raise ValueError(f"There are {words.size} words but {counts.size} counts.")
        text = Counts.from_arrays([0, len(words)], words.astype(np.int64), counts, self.n_words)
        return self._shares(self._infer_each(text, 1))[0]

    @cached_property
    def _word_weights(self) -> NDArray[np.float32]:
        """P(word | topic). A word's scale has no effect, so its largest weight is made 1."""
        weights = aligned_rows(self.n_words, self.n_topics, np.float32)
        totals = self.word_counts.sum(axis=0) + self.beta * self.n_words
        # In place: at hundreds of topics, a temporary of this size costs more than the sums.
        table = weights[:, : self.n_topics]
        np.add(self.word_counts, self.beta, out=table, dtype=np.float32)
        table *= (1 / totals).astype(np.float32)
        table *= (self.word_counts.any(axis=1) / table.max(axis=1))[:, None]
        return weights

    def _checked_rows(self, X: Any) -> Any:
        rows = as_rows(X)
        if rows.shape[1] != self.n_words:
            raise ValueError(
                f"X has {rows.shape[1]} features, but the model is expecting {self.n_words} "
                "features as input: count the words with the vocabulary used in training."
            )
        return rows

    def _shares(self, expected: NDArray[np.float32]) -> Shares:
        shares = expected[:, : self.n_topics].astype(np.float64)
        shares += self.alpha
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def _infer_each(self, counts: Counts, n_threads: int) -> NDArray[np.float32]:
        """Expected tokens by document and (padded) topic."""
        n_documents = counts.n_documents
        expected = np.zeros((n_documents, 1, self._word_weights.shape[1]), np.float32)
        groups = _ONE_TEXT if n_documents == 1 else np.arange(n_documents)[:, None]
        self._refine(counts, groups, expected, TEXT_STEPS, n_threads)
        return expected[:, 0]

    def _refine(
        self,
        counts: Counts,
        groups: NDArray[np.int64],
        expected: NDArray[np.float32],
        n_steps: int,
        n_threads: int,
    ) -> None:
        infer, weights = kernel().infer, self._word_weights

        # In chunks, so that threads share the work and a signal is seen between them.
        def refine_chunk(start: int) -> None:
            chunk = slice(start, start + _CHUNK)
            infer(weights, *counts[:3], groups[chunk], self.alpha, n_steps, expected[chunk])

        starts = range(0, len(groups), _CHUNK)
        if n_threads == 1 or len(starts) < 2:
            for start in starts:
                refine_chunk(start)
        else:
            with ThreadPoolExecutor(n_threads, "topics") as pool:
                list(pool.map(refine_chunk, starts))


@dataclass(frozen=True, eq=False)
class ProfileModel(TopicModel):
    """What `Tune` learns."""

    coefficients: NDArray[np.float64]  # topics × levels, with the intercept folded in

    def profiles(self, topics: Shares) -> Shares:
        """The engagement profiles expected of texts with these topics."""
        shares = np.maximum(topics @ self.coefficients, 0)
        return shares / shares.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class TransitionModel(TopicModel):
    """What `JointTransitionTopics` learns."""

    page_tokens: int

    def transform_pairs(
        self, X: Any, pairs: ArrayLike, n_threads: int = 1
    ) -> tuple[Shares, Shares, Shares]:
        """The topics of each pair's source, its destination, and the transition as a whole."""
        rows = self._checked_rows(X)
        pages, groups = paired_pages(rows, as_pairs(pairs, rows.shape[0]))
        pages = shorten(pages, self.page_tokens)
        expected = self._infer_each(pages, n_threads)[groups]
        self._refine(pages, groups, expected, PAIR_STEPS, n_threads)
        source, destination = expected[:, 0], expected[:, 1]
        return self._shares(source), self._shares(destination), self._shares(source + destination)
