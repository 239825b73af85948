"""The features of many pages at once, for fitting and for testing."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from models_core.links.archive import Archive
from models_core.links.corpus import Corpus
from models_core.links.examples import Example
from models_core.links.features import Describer, Features, as_draft, topic_features
from models_core.links.profiles import blank_profiles
from models_core.topics.fitted import TransitionModel
from models_core.topics.transitions import JointTransitionTopics

PAGE_TOKENS = 100
SWEEPS = 100
PAGES_PER_TOPIC = 15
# Leaving out only a page's own clicks would let the trees tell them from the gap that they leave.
COUNTED_SHARE = 0.85
# These are shown as if nothing linked to them yet, so that the trees can rank a draft too.
DRAFT_SHARE = 0.08
PAGES_AT_ONCE = 1000


def fit_topics(corpus: Corpus, archive: Archive, examples: Sequence[Example]) -> TransitionModel:
    """From the transitions that readers made on `examples`."""
    counts = _word_counts(corpus)
    pairs = _pairs(corpus, archive, examples)
    # A source with no known word gets a stand-in, so that any sample of pairs has some to fit.
    wordless = np.setdiff1d(pairs[:, 0], counts.nonzero()[0])
    counts = counts + csr_array((np.ones_like(wordless), (wordless, 0 * wordless)), counts.shape)
    n_topics = int(np.clip(len(corpus.texts) // PAGES_PER_TOPIC, 2, 50))
    topics = JointTransitionTopics(n_topics, n_iter=SWEEPS, page_tokens=PAGE_TOKENS)
    clicks = np.concatenate([example.clicks / example.exposures for example in examples])
    return topics.fit(counts, pairs, clicks).model_


def describe_pages(corpus: Corpus, archive: Archive, examples: Sequence[Example]) -> Features:
    """All but the topics. A page with clicks in the archive sees a random part of the others'."""
    describer, random = Describer(archive), np.random.default_rng(0)
    is_learnt = np.bincount(archive.links["source"], archive.links["weight"], len(corpus.texts)) > 0
    pages = []
    for example in examples:
        text = corpus.texts[example.row]
        counted = random.random(len(is_learnt)) < COUNTED_SHARE if is_learnt[example.row] else None
        targets = archive.profiles_of(text.places)
        features = describer.describe(text, corpus.profiles[example.row], targets, counted)
        is_draft = is_learnt[example.row] and random.random() < DRAFT_SHARE
        pages.append(as_draft(features) if is_draft else features)
    return _joined(pages)


def describe_topics(
    corpus: Corpus, archive: Archive, topics: TransitionModel, examples: Sequence[Example]
) -> Features:
    counts = _word_counts(corpus)
    batches = (examples[at : at + PAGES_AT_ONCE] for at in range(0, len(examples), PAGES_AT_ONCE))
    return _joined([topic_features(topics, counts, _pairs(corpus, archive, b)) for b in batches])


def _word_counts(corpus: Corpus) -> csr_array:
    """With a last row for a page that has no text."""
    return corpus.lexicon.matrix(np.append(corpus.profiles, blank_profiles(1)), "counts")


def _pairs(corpus: Corpus, archive: Archive, examples: Sequence[Example]) -> np.ndarray:
    """Rows of `_word_counts`."""
    places = [corpus.texts[example.row].places for example in examples]
    sources = np.repeat([example.row for example in examples], list(map(len, places)))
    nodes = np.concatenate([archive.nodes(own) for own in places])
    return np.column_stack([sources, np.minimum(nodes, len(corpus.texts))])


def _joined(parts: list[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
