"""Numbers the words of a corpus, and counts them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Vocabulary:
    """A list of words, each standing for its column. Only `counts` needs SciPy."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self.columns = {word: column for column, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def count(self, tokens: Iterable[str]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The ascending columns of one document's known words, and how often each occurs."""
        known = [column for column in map(self.columns.get, tokens) if column is not None]
        columns, counts = np.unique(np.array(known, np.int32), return_counts=True)
        return columns, counts.astype(np.int32)

    def counts(self, documents: Iterable[Iterable[str]]) -> "csr_array":
        """Documents × words."""
        return _matrix([self.count(tokens) for tokens in documents], len(self))

    def subset(self, columns: Iterable[int]) -> "Vocabulary":
        return Vocabulary(self.words[column] for column in columns)

    def to_bytes(self) -> bytes:
        return "\n".join(self.words).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Vocabulary":
        return cls(data.decode().split())


def count_words(documents: Iterable[Iterable[str]]) -> tuple[Vocabulary, "csr_array"]:
    """Every word of the documents, which are read once, and the documents × words counts."""
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    rows = []
    for tokens in documents:
        counts = Counter(tokens)
        rows.append(
            (
                np.fromiter(map(columns.__getitem__, counts), np.int32, len(counts)),
                np.fromiter(counts.values(), np.int32, len(counts)),
            )
        )
    return Vocabulary(columns), _matrix(rows, len(columns))


def document_frequencies(counts: "csr_array") -> NDArray[np.intp]:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def common_columns(
    counts: "csr_array", *, min_documents: int = 2, max_share: float = 1.0, max_words: int = 30_000
) -> NDArray[np.intp]:
    """The ascending columns of the most widespread words within these bounds."""
    spread = document_frequencies(counts)
    (kept,) = np.nonzero((spread >= min_documents) & (spread <= max_share * counts.shape[0]))
    return np.sort(kept[np.argsort(-spread[kept], kind="stable")[:max_words]])


def _matrix(rows: Sequence[tuple[NDArray[Any], NDArray[Any]]], width: int) -> "csr_array":
    from scipy.sparse import csr_array

    nothing = np.empty(0, np.int32)
    columns = np.concatenate([nothing, *(row[0] for row in rows)])
    counts = np.concatenate([nothing, *(row[1] for row in rows)])
    starts = np.cumsum([0, *(len(row[0]) for row in rows)], dtype=np.int32)
    matrix = csr_array((counts, columns, starts), shape=(len(rows), width))
    matrix.sort_indices()
    return matrix
