"""Word counts as the kernels take them, checked on the way in.

SciPy is imported late, so that inference from word numbers does without it.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from models_core.topics._entries import copy_checked

MAX_TOKENS = 500_000_000
_KERNEL_TYPES = frozenset(map(np.dtype, ("int32", "int64", "float32", "float64")))


class Counts(NamedTuple):
    """Compressed sparse rows whose indices and values are known to be valid."""

    starts: NDArray[np.int64]
    words: NDArray[np.int32]
    counts: NDArray[np.int32]
    n_words: int

    @classmethod
    def from_arrays(cls, starts: Any, words: Any, counts: Any, n_words: int) -> Self:
        if counts.dtype not in _KERNEL_TYPES:
            counts = _as_real(counts)
        entries = np.empty((2, min(len(words), len(counts), max(starts[-1], 0))), np.int32)
        starts = np.array(starts, np.int64)
        copy_checked(
            starts, np.ascontiguousarray(words), np.ascontiguousarray(counts), n_words, entries
        )
        return cls(starts, entries[0], entries[1], n_words)

    @classmethod
    def from_matrix(cls, X: Any) -> Self:
        """From a dense array or any sparse format. The result shares no memory with `X`."""
        X = as_rows(X)
        return cls.from_arrays(X.indptr, X.indices, X.data, X.shape[1])

    @property
    def n_documents(self) -> int:
        return len(self.starts) - 1

    def canonical(self) -> Self:
        """Sorted, with no zeros or repeats, so that storage has no effect on a fit. In place."""
        n_tokens = int(self.counts.sum(dtype=np.int64))
        if n_tokens > MAX_TOKENS:
            raise ValueError(f"X holds {n_tokens:,} tokens, too many: the limit is {MAX_TOKENS:,}.")
        rows = self.matrix()
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return type(self)(rows.indptr.astype(np.int64), rows.indices, rows.data, self.n_words)

    def matrix(self) -> Any:
        """A sparse view of the same entries."""
        from scipy import sparse

        arrays = self.counts, self.words, self.starts.astype(np.int32)
        return sparse.csr_array(arrays, shape=(self.n_documents, self.n_words))


def as_rows(X: Any) -> Any:
    """`X` in compressed sparse rows, its values not yet checked."""
    from scipy import sparse

    is_sparse = sparse.issparse(X)
    if not is_sparse:
        X = np.asarray(X)
        if X.dtype not in _KERNEL_TYPES:
            X = _as_real(X)
    if len(X.shape) != 2:
        raise ValueError(
            f"X must have a row per document and a column per word, not the shape {X.shape}. "
            "Reshape your data."
        )
    if X.shape[1] > np.iinfo(np.int32).max:
        raise ValueError(f"X has {X.shape[1]:,} columns, too many to index.")
    if is_sparse and X.format in ("csc", "bsr"):
        X.check_format()  # converting would follow a damaged index
    return X.tocsr() if is_sparse else sparse.csr_array(X)


def _as_real(values: NDArray[Any]) -> NDArray[np.float64]:
    if values.dtype.kind not in "biufO":
        raise ValueError(f"X must hold word counts, not values of type {values.dtype}.")
    try:
        return values.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"X must hold word counts: {error}.") from error
