"""Every form of word counts is accepted, and anything else gets an error that names the cause."""

import numpy as np
import pytest
from scipy import sparse

from models_core import LDA, JointTransitionTopics

X = np.array([[2, 0, 1], [0, 0, 0], [1, 3, 0]])
MODEL = LDA(2, n_iter=5).fit(X)
FORMATS = ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"]


def unsorted_with_repeats_and_zeros():
    return sparse.csr_array(([1, 1, 0, 1, 3, 1], [2, 0, 1, 0, 1, 0], [0, 4, 4, 6]), shape=(3, 3))


@pytest.mark.parametrize(
    "same",
    [
        X.tolist(),
        np.asfortranarray(X),
        *(X.astype(kind) for kind in ("uint8", "uint64", "float16", "float32", ">i4", "object")),
        *(sparse.coo_array(X).asformat(name) for name in FORMATS),
        sparse.csr_matrix(X, dtype=np.int16),
        unsorted_with_repeats_and_zeros(),
    ],
)
def test_storage_has_no_effect(same):
    assert np.array_equal(LDA(2, n_iter=5).fit(same).components_, MODEL.components_)
    assert MODEL.transform(same) == pytest.approx(MODEL.transform(X))


def test_the_input_is_left_alone():
    given = unsorted_with_repeats_and_zeros()
    for array in (given.data, given.indices, given.indptr):
        array.flags.writeable = False
    LDA(2).fit_transform(given)
    JointTransitionTopics(2, page_tokens=2).fit_transform(given, [[0, 2]])
    assert given.data.tolist() == [1, 1, 0, 1, 3, 1]


def damaged(kind, **arrays):
    matrix = kind(X)
    for name, values in arrays.items():
        getattr(matrix, name)[:] = values
    return matrix


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([[1, -1, 0]], "negative"),
        ([[1, 0.5, 0]], "whole numbers"),
        ([[1, np.nan, 0]], "NaN"),
        ([[1, None, 0]], "NaN"),
        ([[1, np.inf, 0]], "too large"),
        ([[1, 2**40, 0]], "too large"),
        ([[1, 10**400, 0]], "word counts"),
        ([[1, 2j, 0]], "word counts"),
        ([["a", "b", "c"]], "word counts"),
        ([1, 2, 3], "a row per document"),
        (sparse.coo_array([1, 2, 3]), "a row per document"),
        (np.ones((2, 2, 3)), "a row per document"),
        (None, "a row per document"),
        (damaged(sparse.csr_array, indices=[0, 9, 0, 1]), "outside|indices"),
        (damaged(sparse.csr_array, indices=[0, -1, 0, 1]), "outside|indices"),
        (damaged(sparse.csr_array, indptr=[0, 99, 2, 4]), "damaged|non-decreasing"),
        (damaged(sparse.csc_array, indices=[0, 10**9, 2, 0]), "indices"),
    ],
)
def test_bad_counts_are_refused(bad, cause):
    for call in (LDA(2).fit, MODEL.transform, lambda X: JointTransitionTopics(2).fit(X, [[0, 0]])):
        with pytest.raises(ValueError, match=cause):
            call(bad)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.zeros((2, 3)), "no words"),
        (np.zeros((0, 3)), "no words"),
        (np.zeros((2, 0)), "no words"),
        ([[2**31 - 1] * 3], "too many"),
    ],
)
def test_a_corpus_with_no_tokens_or_too_many_is_refused(bad, cause):
    with pytest.raises(ValueError, match=cause):
        LDA(2).fit(bad)


def test_another_vocabulary_is_refused():
    with pytest.raises(ValueError, match="has 2 features"):
        MODEL.transform([[1, 2]])


@pytest.mark.parametrize(
    ("words", "counts"), [([3], None), ([-1], None), ([0.5], None), ([[0]], None), ([0], [1, 2])]
)
def test_bad_word_numbers_are_refused(words, counts):
    with pytest.raises(ValueError, match=r"[Ww]ord"):
        MODEL.model_.transform_words(words, counts)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_topics", 0),
        ("n_topics", 2.5),
        ("n_topics", 10**6),
        ("alpha", 0),
        ("alpha", np.nan),
        ("beta", np.inf),
        ("n_iter", -1),
        ("n_jobs", 0),
        ("random_state", "one"),
    ],
)
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        LDA(**{name: value}).fit(X)
