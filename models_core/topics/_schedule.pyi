import numpy as np
from numpy.typing import NDArray

from models_core.topics.counts import Counts

BATCH_TOKENS: int
BATCH_BYTES: int

def balance(descending_sizes: NDArray[np.int64], n_groups: int) -> NDArray[np.int32]: ...

class Scheduler:
    n_batches: int
    def __init__(
        self,
        matrix: Counts,
        documents: NDArray[np.int64],
        word_rows: NDArray[np.int32],
        storage: NDArray[np.uint8],
    ) -> None: ...
    def add_tile(self, first: int, last: int, first_word: int, last_word: int) -> None: ...

def assign(
    storage: NDArray[np.uint8],
    topics: NDArray[np.uint16],
    document_counts: NDArray[np.int32],
    word_counts: NDArray[np.int32],
) -> None: ...
