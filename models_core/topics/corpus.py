"""A corpus scheduled for sampling: split among threads, tiled for the cache, cut into batches."""

from itertools import pairwise
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from models_core.topics._schedule import BATCH_BYTES, BATCH_TOKENS, Scheduler, balance
from models_core.topics.counts import Counts

TILE_DOCUMENTS = 256
# With less to do between meetings, threads would mostly wait, on totals that are far too stale.
MIN_BLOCK_TOKENS = 8192


class Corpus:
    """Row i of the count tables is `documents[i]` or `words[i]`. Empty ones have no row."""

    def __init__(self, counts: Counts, max_threads: int) -> None:
        matrix = counts.matrix()
        lengths = matrix @ np.ones(counts.n_words, np.int32)
        frequencies = np.ones(counts.n_documents, np.int32) @ matrix
        n_tokens = int(lengths.sum())
        if not n_tokens:
            raise ValueError("X holds no words, so there is nothing to learn topics from.")
        self.n_threads = max(1, min(max_threads, isqrt(n_tokens // MIN_BLOCK_TOKENS)))
        self.documents, document_edges = _split(lengths, self.n_threads)
        self.words, word_edges = _split(frequencies, self.n_threads)
        word_rows = np.zeros(counts.n_words, np.int32)
        word_rows[self.words] = np.arange(len(self.words))

        tiles = [_tiles(first, last) for first, last in pairwise(document_edges)]
        part_filled = self.n_threads * sum(map(len, tiles))
        # One more at the end, since the sampler looks a batch ahead.
        storage = np.zeros((n_tokens // BATCH_TOKENS + part_filled + 1, BATCH_BYTES), np.uint8)
        scheduler = Scheduler(counts, self.documents, word_rows, storage)
        # The range of batches for each group of documents and group of words.
        self.blocks = np.zeros((self.n_threads, self.n_threads, 2), np.int64)
        for document_group, word_group in np.ndindex(self.n_threads, self.n_threads):
            start = scheduler.n_batches
            for tile in tiles[document_group]:
                scheduler.add_tile(*tile, *word_edges[word_group : word_group + 2])
            self.blocks[document_group, word_group] = start, scheduler.n_batches
        self.batches = storage[: scheduler.n_batches]


def _split(sizes: NDArray[np.int32], n_groups: int) -> tuple[NDArray[np.int64], list[int]]:
    """The items that are not empty, in groups of like total size, and the groups' edges."""
    items = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    groups = balance(sizes[items].astype(np.int64), n_groups)
    edges = np.cumsum(np.bincount(groups, minlength=n_groups))
    return items[np.argsort(groups, kind="stable")], [0, *edges.tolist()]


def _tiles(first: int, last: int) -> list[tuple[int, int]]:
    n_tiles = max(1, round((last - first) / TILE_DOCUMENTS))
    return list(pairwise(first + (last - first) * i // n_tiles for i in range(n_tiles + 1)))
