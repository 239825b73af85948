"""The state of a collapsed Gibbs chain, and the threads that advance it."""

from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numpy as np
from numpy.typing import NDArray

from models_core.topics._schedule import BATCH_TOKENS, assign
from models_core.topics.corpus import Corpus
from models_core.topics.counts import Counts
from models_core.topics.paths import kernel
from models_core.topics.tables import aligned_rows

REPORT_SECONDS = 0.1
MAX_CELLS = 2**31
_LEAST_LOG_PULL = -23  # keeps the weights within float32
_ASSIGN_BATCHES = 2**14
_RANDOM_WORDS = 4 * BATCH_TOKENS


class Sampler:
    """The tables' rows follow `corpus.documents` and `corpus.words`; their columns are padded."""

    def __init__(
        self,
        counts: Counts,
        n_topics: int,
        alpha: float,
        beta: float,
        max_threads: int,
        rng: np.random.Generator,
    ) -> None:
        self.corpus = corpus = Corpus(counts, max_threads)
        self.n_documents, self.n_words = counts.n_documents, counts.n_words
        self.n_topics, self.alpha, self.beta = n_topics, alpha, beta
        self.beta_sum = beta * counts.n_words
        self.n_sweeps = 0

        n_rows = max(len(corpus.documents), len(corpus.words))
        if n_rows * (n_topics + BATCH_TOKENS) > MAX_CELLS:
            raise ValueError(f"{n_topics:,} topics are too many for {n_rows:,} documents or words.")
        self.document_counts = aligned_rows(len(corpus.documents), n_topics, np.int32)
        self.word_counts = aligned_rows(len(corpus.words), n_topics, np.int32)
        self.pull: NDArray[np.float32] | None = None
        self.pulled_counts: NDArray[np.float32] | None = None
        for start in range(0, len(corpus.batches), _ASSIGN_BATCHES):
            batches = corpus.batches[start : start + _ASSIGN_BATCHES]
            topics = rng.integers(n_topics, size=(len(batches), BATCH_TOKENS), dtype=np.uint16)
            assign(batches, topics, self.document_counts, self.word_counts)

        totals = self.document_counts.sum(axis=0, dtype=np.int32)
        self.totals = np.tile(totals, (corpus.n_threads, 1))
        self.changes = np.zeros((2, *self.totals.shape), np.int32)
        self.random = aligned_rows(corpus.n_threads, _RANDOM_WORDS, np.uint32)
        self.random[:] = rng.integers(1, 2**32, self.random.shape)
        self.arrivals = np.zeros(1, np.int64)
        self.stop = np.zeros(1, np.int64)

    def set_pull(self, log_pull: NDArray[np.float32]) -> None:
        """Weigh each topic in each document by a factor, as TUNE does. Overwrites its argument."""
        if self.pull is None or self.pulled_counts is None:
            self.pull = aligned_rows(len(log_pull), self.n_topics, np.float32)
            self.pulled_counts = aligned_rows(len(log_pull), self.n_topics, np.float32)
        log_pull -= log_pull.max(axis=1, keepdims=True)
        np.maximum(log_pull, _LEAST_LOG_PULL, out=log_pull)
        self.pull[:, : self.n_topics] = np.exp(log_pull, out=log_pull)
        np.add(self.document_counts, self.alpha, out=self.pulled_counts, dtype=np.float32)
        self.pulled_counts *= self.pull

    def run(self, n_sweeps: int, report: Callable[[int], object] = lambda done: None) -> None:
        """Sweep in other threads. This one stays free to report, and to take a signal."""
        n_threads = self.corpus.n_threads
        with ThreadPoolExecutor(n_threads, "topics") as pool:
            try:
                running = {
                    pool.submit(kernel().sweep, self, thread, self.n_sweeps, n_sweeps)
                    for thread in range(n_threads)
                }
                while running:
                    finished, running = wait(running, REPORT_SECONDS, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    report(int(self.arrivals[0]) // n_threads**2)
            except BaseException:
                self.stop[0] = 1
                raise
        self.n_sweeps += n_sweeps

    def document_topics(self) -> NDArray[np.int32]:
        """Tokens by document and topic, in the order of the input."""
        return self._restore(self.document_counts, self.corpus.documents, self.n_documents)

    def word_topics(self) -> NDArray[np.int32]:
        """Tokens by word and topic, in the order of the input."""
        return self._restore(self.word_counts, self.corpus.words, self.n_words)

    def _restore(
        self, table: NDArray[np.int32], rows: NDArray[np.int64], n_rows: int
    ) -> NDArray[np.int32]:
        restored = np.zeros((n_rows, self.n_topics), np.int32)
        restored[rows] = table[:, : self.n_topics]
        return restored
