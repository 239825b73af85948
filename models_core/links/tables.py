"""The features of many pages at once, for fitting and for testing."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from models_core.links.archive import Archive
from models_core.links.corpus import Corpus
from models_core.links.examples import Example
from models_core.links.features import Describer, Features, as_draft
from models_core.links.profiles import blank_profiles
from models_core.topics.transitions import JointTransitionTopics

PAGE_TOKENS = 100
SWEEPS = 100
PAGES_PER_TOPIC = 15
# Leaving out only a page's own clicks would let the trees tell them from the gap that they leave.
COUNTED_SHARE = 0.85
# These are shown as if nothing linked to them yet, so that the trees can rank a draft too.
DRAFT_SHARE = 0.08
PAGES_AT_ONCE = 1000


def fit_describer(corpus: Corpus, examples: Sequence[Example]) -> Describer:
    """It knows every page's text and links, and the clicks of `examples` alone."""
    archive = Archive.of(corpus, examples)
    counts = corpus.lexicon.matrix(np.append(corpus.profiles, blank_profiles(1)), "counts")
    pairs = _pairs(corpus, archive, examples)
    # A source with no known word gets a stand-in, so that any sample of pairs has some to fit.
    wordless = np.setdiff1d(pairs[:, 0], counts.nonzero()[0])
    counts = counts + csr_array((np.ones_like(wordless), (wordless, 0 * wordless)), counts.shape)
    n_topics = int(np.clip(len(corpus.texts) // PAGES_PER_TOPIC, 2, 50))
    topics = JointTransitionTopics(n_topics, n_iter=SWEEPS, page_tokens=PAGE_TOKENS)
    clicks = np.concatenate([example.clicks / example.exposures for example in examples])
    topics.fit(counts, pairs, clicks)
    return Describer(archive, topics.model_)


def describe_pages(corpus: Corpus, describer: Describer, examples: Sequence[Example]) -> Features:
    """A page whose clicks the describer knows sees only a random part of the others'."""
    archive, random = describer.archive, np.random.default_rng(0)
    is_learnt = np.bincount(archive.links["source"], archive.links["weight"], len(corpus.texts)) > 0
    pages = []
    for example in examples:
        text = corpus.texts[example.row]
        counted = random.random(len(is_learnt)) < COUNTED_SHARE if is_learnt[example.row] else None
        targets = archive.profiles_of(text.places)
        features = describer.describe(text, corpus.profiles[example.row], targets, counted)
        is_draft = is_learnt[example.row] and random.random() < DRAFT_SHARE
        pages.append(as_draft(features) if is_draft else features)
    profiles = np.append(corpus.profiles, blank_profiles(1))
    batches = [
        describer.topics_of(profiles, _pairs(corpus, archive, examples[at : at + PAGES_AT_ONCE]))
        for at in range(0, len(examples), PAGES_AT_ONCE)
    ]
    return _joined(pages) | _joined(batches)


def _pairs(corpus: Corpus, archive: Archive, examples: Sequence[Example]) -> np.ndarray:
    """Rows of the corpus. The row after its last stands for a page with no text."""
    places = [corpus.texts[example.row].places for example in examples]
    sources = np.repeat([example.row for example in examples], list(map(len, places)))
    nodes = np.concatenate([archive.nodes(own) for own in places])
    return np.column_stack([sources, np.minimum(nodes, len(corpus.texts))])


def _joined(parts: list[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
