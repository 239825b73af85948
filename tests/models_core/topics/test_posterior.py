"""The chain's distribution against the exact posterior, found by listing every assignment."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import gammaln

from models_core.topics.counts import Counts
from models_core.topics.paths import kernel
from models_core.topics.sampler import Sampler


def states(X, n_topics, alpha, beta, log_pull):
    """Every assignment's count tables, and its log weight apart from the topics' totals."""
    tokens = [cell for cell, count in np.ndenumerate(X) for _ in range(count)]
    for topics in product(range(n_topics), repeat=len(tokens)):
        by_document = np.zeros((X.shape[0], n_topics), int)
        by_word = np.zeros((X.shape[1], n_topics), int)
        for (document, word), topic in zip(tokens, topics, strict=True):
            by_document[document, topic] += 1
            by_word[word, topic] += 1
        weight = gammaln(by_document + alpha).sum() + gammaln(by_word + beta).sum()
        yield by_document, by_word, weight + (by_document * log_pull).sum()


def start(X, n_topics, alpha, beta, log_pull):
    counts = Counts.from_matrix(X).canonical()
    sampler = Sampler(counts, n_topics, alpha, beta, 1, np.random.default_rng(1))
    if log_pull.any():
        sampler.set_pull(log_pull[sampler.corpus.documents].astype(np.float32))
    return sampler


def sweeps(sampler, n_sweeps):
    """Sweep in this thread: starting one for each of so many small sweeps would be slow."""
    for number in range(n_sweeps):
        kernel().sweep(sampler, 0, number, 1)
        yield number


def distance(exact, seen):
    """Total variation between two tables of weights."""
    exact_sum, seen_sum = sum(exact.values()), sum(seen.values())
    return sum(abs(exact[key] / exact_sum - seen[key] / seen_sum) for key in exact | seen) / 2


@pytest.mark.parametrize(
    ("X", "n_topics", "pulled"),
    [
        ([[2, 1, 0], [0, 1, 1]], 2, False),
        ([[2, 1, 0], [0, 1, 1]], 2, True),
        ([[2, 0], [1, 1]], 3, False),
        ([[3, 2]], 2, False),  # one document
        ([[2], [2], [1]], 2, True),  # one word
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], 3, False),  # tied by the totals alone
    ],
)
# Unused words make the totals matter less, so that draws are seldom tested one by one.
@pytest.mark.parametrize("n_words", [3, 1000])
def test_small_corpus_follows_the_exact_posterior(X, n_topics, pulled, n_words):
    X, alpha, beta = np.array(X), 0.4, 0.3
    log_pull = np.random.default_rng(0).normal(size=(len(X), n_topics)) * pulled
    exact = Counter()
    for by_document, by_word, weight in states(X, n_topics, alpha, beta, log_pull):
        weight -= (gammaln(by_word.sum(axis=0) + beta * n_words) - gammaln(beta * n_words)).sum()
        exact[*by_document.flat, *by_word.flat] += np.exp(weight)

    padded = np.pad(X, [(0, 0), (0, n_words - X.shape[1])])
    sampler = start(padded, n_topics, alpha, beta, log_pull)
    seen = Counter(
        (*sampler.document_topics().flat, *sampler.word_topics()[: X.shape[1]].flat)
        for _ in sweeps(sampler, 25_000)
    )
    assert distance(exact, seen) < 0.03


@pytest.mark.parametrize("pulled", [False, True])
@pytest.mark.usefixtures("vector_path")
def test_full_batches_follow_the_exact_posterior(pulled):
    """Copies of a small corpus, each with its own words, fill batches without clashes.

    Only the totals tie the copies together, so the posterior of one is found by convolution.
    """
    X, alpha, beta, n_copies = np.array([[2, 1], [0, 1]]), 0.4, 0.3, 200
    log_pull = np.array([[0.5, 0], [0, 0.8]]) * pulled
    listed = list(states(X, 2, alpha, beta, log_pull))
    one = np.bincount([w[:, 0].sum() for _, w, _ in listed], [np.exp(s[2]) for s in listed])
    others = np.polynomial.polynomial.polypow(one / one.sum(), n_copies - 1, n_copies)
    totals = np.arange(X.sum() * n_copies + 1)
    beta_sum = beta * X.shape[1] * n_copies
    log_ties = -gammaln(totals + beta_sum) - gammaln(totals[::-1] + beta_sum)
    ties = np.correlate(np.exp(log_ties - log_ties.max()), others)
    exact = Counter()
    for by_document, by_word, weight in listed:
        exact[*by_document[:, 0], *by_word[:, 0]] += np.exp(weight) * ties[by_word[:, 0].sum()]

    copies = sparse.block_diag([X] * n_copies)
    sampler = start(copies, 2, alpha, beta, np.tile(log_pull, (n_copies, 1)))
    seen = Counter()
    for _ in sweeps(sampler, 1500):
        halves = sampler.document_topics()[:, 0], sampler.word_topics()[:, 0]
        seen.update(map(tuple, np.hstack([half.reshape(-1, 2) for half in halves]).tolist()))
    assert distance(exact, seen) < 0.008


@pytest.mark.parametrize("n_topics", [1, 16, 20, 40, 50, 70, 200, 300, 1100])
def test_every_topic_of_a_long_row_is_drawn_in_proportion(n_topics):
    """With one token to a document, and priors that dwarf the counts, only the pull matters."""
    pull = np.random.default_rng(0).uniform(0.2, 1, n_topics)
    n_tokens, n_sweeps = 1024, 200
    log_pull = np.tile(np.log(pull), (n_tokens, 1))
    sampler = start(sparse.eye_array(n_tokens), n_topics, 1.0, 1e4, log_pull)
    seen = sum(sampler.totals[0, :n_topics].astype(int) for _ in sweeps(sampler, n_sweeps))
    expected = pull / pull.sum() * n_tokens * n_sweeps
    assert np.abs((seen - expected) / np.sqrt(expected)).max() < 4.5
