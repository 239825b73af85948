import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from models_core import JointTransitionTopics
from models_core.topics.counts import Counts
from models_core.topics.fitted import TransitionModel
from models_core.topics.pairs import shorten

PAIRS = np.random.default_rng(0).integers(600, size=(700, 2))


@pytest.fixture(scope="module")
def model(planted):
    return JointTransitionTopics(5, alpha=0.2, beta=0.05, n_iter=80).fit(planted.X, PAIRS)


def test_planted_topics_of_both_pages_are_recovered(planted, model):
    order, distances = planted.match(model)
    assert distances.max() < 0.1
    unseen = np.arange(600).reshape(-1, 2)
    source, destination = planted.mixtures[unseen.T]
    truths = source, destination, (source + destination) / 2
    for topics, truth in zip(model.transform(planted.X, unseen), truths, strict=True):
        assert topics.sum(axis=1) == pytest.approx(1)
        assert np.abs(topics[:, order] - truth).mean() < 0.04


def test_a_transition_has_the_topics_of_its_pages_read_as_one_text(planted, model):
    joined = model.model_.transform(planted.X[PAIRS[:, 0]] + planted.X[PAIRS[:, 1]])
    assert model.transform(planted.X, PAIRS)[2] == pytest.approx(joined, abs=0.01)


def test_an_ambiguous_page_is_read_in_the_light_of_the_other():
    word_counts = np.array([[50, 0], [0, 50], [50, 50]], np.int32)
    pages = [[0, 0, 20], [40, 0, 0], [0, 40, 0]]
    source, _, _ = TransitionModel(word_counts, 0.1, 0.1, 300).transform_pairs(
        pages, [[0, 1], [0, 2]]
    )
    assert source[0, 0] > 0.9 and source[1, 1] > 0.9


def test_a_pair_does_not_depend_on_the_others_asked_for(planted, model):
    loaded = TransitionModel.from_bytes(model.model_.to_bytes())
    together = np.array(loaded.transform_pairs(planted.X, PAIRS, n_threads=2))
    assert np.array_equal(model.transform(planted.X, PAIRS[400:401]), together[:, 400:401])
    assert np.shape(model.transform(planted.X, [])) == (3, 0, 5)


def test_neither_clicks_nor_long_pages_add_to_the_work(planted):
    model = JointTransitionTopics(2, n_iter=1, page_tokens=50)
    model.fit(planted.X * 10**7, [[0, 1]] * 1000 + [[2, 3], [4, 5]], [1e12] * 1000 + [1, 0])
    assert model.pairs_.tolist() == [[0, 1], [2, 3]]
    assert model.document_counts_.sum(axis=1).tolist() == [100, 100]


def test_the_sample_follows_the_clicks(planted):
    pairs = np.arange(600).reshape(-1, 2)
    clicks = np.where(pairs[:, 0] < 300, 50, 1)
    model = JointTransitionTopics(2, n_iter=1, max_pairs=50).fit(planted.X, pairs, clicks)
    assert len(model.pairs_) == 50 and (model.pairs_[:, 0] < 300).sum() >= 45


@given(arrays(int, (4, 9), elements=st.integers(0, 2**31 - 1)), st.integers(1, 400))
def test_a_shortened_page_keeps_its_proportions(X, limit):
    short = shorten(Counts.from_matrix(X), limit).matrix().toarray()
    lengths = X.sum(axis=1, keepdims=True)
    kept = np.minimum(lengths, limit)
    assert np.array_equal(short.sum(axis=1, keepdims=True), kept)
    assert np.abs(short - X * kept / np.maximum(lengths, 1)).max() <= 1


@pytest.mark.parametrize(
    ("pairs", "clicks", "cause"),
    [
        ([[0, 600]], None, "from 0 to 599"),
        ([[-1, 0]], None, "from 0 to 599"),
        ([[0.5, 1]], None, "integers"),
        ([0, 1], None, "two columns"),
        ([[0, 1, 2]], None, "two columns"),
        ([], None, "no pair"),
        ([[0, 1]], [0], "no pair"),
        ([[0, 1]], [np.nan], "clicks must be finite"),
        ([[0, 1]], [1, 1], "clicks must be 1"),
    ],
)
def test_bad_pairs_are_refused(planted, pairs, clicks, cause):
    with pytest.raises(ValueError, match=cause):
        JointTransitionTopics(2).fit(planted.X, pairs, clicks)
