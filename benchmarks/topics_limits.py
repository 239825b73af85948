"""Simulated corpora that are large or awkward: memory, speed beside tomotopy, and transitions."""

import argparse
import tracemalloc
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import topics_setting as setting
from benchmarks.topics_setting import ALPHA, BETA, timed
from models_core.topics.lda import LDA
from models_core.topics.transitions import JointTransitionTopics

N_WORDS = 30_000


def simulate(lengths: list[int], zipf: float = 0.9) -> Any:
    frequencies = np.arange(1, N_WORDS + 1) ** -zipf
    words = np.random.default_rng(0).choice(N_WORDS, sum(lengths), p=frequencies / sum(frequencies))
    entries = np.ones(len(words), np.int64), words, np.cumsum([0, *lengths])
    X = sparse.csr_matrix(entries, shape=(len(lengths), N_WORDS))
    X.sum_duplicates()
    return X


def memory() -> None:
    """Every large allocation of a fit is NumPy's, so tracemalloc sees it."""
    for name, lengths, zipf in (
        ("articles", [400] * 50_000, 0.9),
        ("hardly a word twice", [400] * 50_000, 0.0),
        ("one document", [20_000_000], 0.9),
    ):
        X = simulate(lengths, zipf)
        tracemalloc.start()
        seconds, model = timed(LDA(50, n_iter=2, n_jobs=2).fit, X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        tables = model.document_counts_.nbytes + model.model_.word_counts.nbytes
        print(
            f"{name}: {X.sum():,} tokens, {(peak - tables) / X.sum():.1f} bytes each at the peak "
            f"beyond the count tables (target: 24); set-up and two sweeps take {seconds:.2f} s"
        )


def awkward() -> None:
    n_sweeps = 50
    for name, X, n_topics in (
        ("articles", simulate([200] * 1000), 50),
        ("one document", simulate([200_000]), 50),
        ("two documents", simulate([100_000] * 2), 50),
        ("half in one document", simulate([100_000] + [200] * 500), 50),
        ("one dominant word", simulate([200] * 1000, zipf=2.0), 50),
        ("five-word documents", simulate([5] * 40_000), 50),
        ("20 articles", simulate([500] * 20), 50),
        ("1,000 topics", simulate([200] * 500), 1000),
    ):
        X = X[:, X.getnnz(axis=0) > 0]  # tomotopy knows only the words that occur
        theirs, rival = timed(setting.fit_tomotopy, setting.token_lists(X), n_topics, n_sweeps, 1)
        ours, model = timed(LDA(n_topics, ALPHA, BETA, n_sweeps).fit, X)
        print(
            f"{name}: {ours / X.sum() / n_sweeps * 1e9:.1f} ns a token, {theirs / ours:.1f} times "
            f"tomotopy; likelihood {model.log_likelihood():.3f} against {rival.ll_per_word:.3f}"
        )


def transitions() -> None:
    X, rng = simulate([1700] * 4600), np.random.default_rng(0)
    pairs = rng.integers(X.shape[0], size=(120_000, 2))
    seconds, model = timed(JointTransitionTopics().fit, X, pairs, rng.zipf(1.5, len(pairs)))
    print(f"fit on {len(pairs):,} pairs: {seconds:.1f} s")
    for n_pairs in (len(pairs), 200):
        print(f"transform {n_pairs:,}: {timed(model.transform, X, pairs[:n_pairs])[0]:.3f} s")


def main() -> None:
    parts = {part.__name__: part for part in (memory, awkward, transitions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
