"""Fits LDA and TUNE to training articles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_core.engagement.features import Groups, Topics
from models_core.engagement.targets import (
    DEEP,
    LEVELS,
    READ_RATE,
    Floats,
    Outcomes,
    Rows,
)
from models_core.engagement.texts import Texts
from models_core.text.vocabulary import common_columns, document_frequencies
from models_core.topics.fitted import ProfileModel
from models_core.topics.lda import LDA
from models_core.topics.tune import Tune

TOPIC_WORDS = 10_000
WIDEST_SPREAD = 0.6
# Topics are learnt from a sample of each article's words, which bounds the time.
ARTICLE_TOKENS = (40, 400)
CORPUS_TOKENS = 800_000
# Fewer topics than the corpus could fill are as well known from this many tokens each.
TOPIC_TOKENS = 8000
TOPIC_COUNTS = (5, 10, 20, 50)
ALPHA = 0.3
LDA_SWEEPS = 120
TUNE_SWEEPS = 60
TUNE_PARTS = 3
TUNE_POWERS = (0.1, 0.3, 1.0)
FEWEST_PROFILES = 15


def topic_count(n_articles: int) -> int:
    """Which of the paper's sizes a corpus can fill."""
    return TOPIC_COUNTS[int(np.searchsorted([60, 300, 2000], n_articles, side="right"))]


class FittedTopics(NamedTuple):
    topics: Topics
    groups: Groups
    """The training articles' features."""
    powers: Sequence[float]
    """Of TUNE: the one that was chosen, or all while there was nothing to choose by."""


def fit_topics(
    texts: Texts,
    outcomes: Outcomes,
    is_content: NDArray[np.bool_],
    n_topics: int,
    powers: Sequence[float] = TUNE_POWERS,
) -> FittedTopics:
    # A chain's luck depends on the order of its documents, which must not be that of an import.
    order = np.argsort(texts.fingerprints, kind="stable")
    fitted = _fit_in_order(texts[order], outcomes[order], is_content, n_topics, powers)
    return fitted._replace(groups={n: g[np.argsort(order)] for n, g in fitted.groups.items()})


def _fit_in_order(
    texts: Texts,
    outcomes: Outcomes,
    is_content: NDArray[np.bool_],
    n_topics: int,
    powers: Sequence[float],
) -> FittedTopics:
    (content,) = np.nonzero(is_content)
    columns = content[_topic_columns(texts.counts[:, content])]
    if not len(columns):
        return FittedTopics(Topics(columns, None, []), {}, powers)
    counts = texts.counts[:, columns]
    tokens = n_topics * TOPIC_TOKENS if n_topics < topic_count(len(texts)) else CORPUS_TOKENS
    sample = _sample_tokens(counts, np.clip(tokens // len(texts), *ARTICLE_TOKENS))
    lda = LDA(n_topics, alpha=ALPHA, n_iter=LDA_SWEEPS).fit(sample).model_
    groups = {"lda": lda.transform(counts)}
    profiles, views = _profiles(outcomes)
    views = views * (sample.sum(axis=1) > 0)
    if np.count_nonzero(views) < FEWEST_PROFILES:
        return FittedTopics(Topics(columns, lda, []), groups, powers)
    tunes, groups["tune"], powers = _cross_fit_tune(
        counts, sample, profiles, views, n_topics, powers
    )
    return FittedTopics(Topics(columns, lda, tunes), groups, powers)


def _topic_columns(counts: csr_array) -> Rows:
    """Without the words found nearly everywhere, unless the site writes with little else."""
    is_widespread = document_frequencies(counts) > WIDEST_SPREAD * counts.shape[0]
    is_narrow = 2 * counts.sum(axis=0)[is_widespread].sum() > counts.sum()
    return common_columns(
        counts, max_share=1 if is_narrow else WIDEST_SPREAD, max_words=TOPIC_WORDS
    )


def _sample_tokens(counts: csr_array, limit: int) -> csr_array:
    kept = np.minimum(1, limit / np.maximum(counts.sum(axis=1), 1))
    sample = counts.copy()
    chances = np.repeat(kept, np.diff(counts.indptr))
    sample.data = np.random.default_rng(0).binomial(counts.data, chances).astype(np.int32)
    sample.eliminate_zeros()
    return sample


def _profiles(outcomes: Outcomes) -> tuple[Floats, Floats]:
    """The four levels; or read and unread, where most articles have only a read rate."""
    has_levels = outcomes.known[:, : DEEP + 1].all(axis=1)
    has_rate = outcomes.known[:, READ_RATE]
    values = np.nan_to_num(outcomes.values)
    if 2 * has_levels.sum() >= has_rate.sum():
        return values[:, LEVELS], outcomes.views[:, DEEP] * has_levels
    rate = values[:, READ_RATE]
    return np.column_stack([1 - rate, rate]), outcomes.views[:, READ_RATE] * has_rate


def _cross_fit_tune(
    counts: csr_array,
    sample: csr_array,
    profiles: Floats,
    views: Floats,
    n_topics: int,
    powers: Sequence[float],
) -> tuple[list[ProfileModel], Floats, Sequence[float]]:
    """Each article's profile, predicted by a TUNE that was fitted without it.

    TUNE's topics remember the profiles they were fitted to, so its predictions for those same
    articles would look far better to the regression than they are.
    """
    parts = np.cumsum(views > 0) % TUNE_PARTS
    predicted = np.empty_like(profiles)
    tunes = []
    for part in range(TUNE_PARTS):
        seen, unseen = np.flatnonzero((parts != part) & (views > 0)), np.flatnonzero(parts == part)
        trials = []
        for power in powers:
            tune = Tune(n_topics, alpha=ALPHA, n_iter=TUNE_SWEEPS, power=power)
            guess = tune.fit(sample[seen], profiles[seen], views[seen]).predict(counts[unseen])
            error = ((guess - profiles[unseen])[views[unseen] > 0] ** 2).sum()
            trials.append((error, power, tune.model_, guess))
        _, power, model, predicted[unseen] = min(trials, key=lambda trial: trial[:2])
        tunes.append(model)
        powers = (power,)  # The first part chooses for all.
    return tunes, predicted, powers
