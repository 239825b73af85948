"""Counts stay whole, paths agree, and a fit can be watched and stopped."""

import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from models_core import LDA, Tune
from models_core.topics.paths import PATH_VARIABLE, available_paths

FOREVER = 10**9


def assert_counts_add_up(model, X):
    by_word, by_document = model.model_.word_counts, model.document_counts_
    assert by_word.min() >= 0 and by_document.min() >= 0
    assert np.array_equal(by_word.sum(axis=1), X.sum(axis=0))
    assert np.array_equal(by_document.sum(axis=1), X.sum(axis=1))
    assert np.array_equal(by_word.sum(axis=0), by_document.sum(axis=0))


@settings(max_examples=60)
@given(
    X=arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=25), elements=st.integers(0, 400)),
    n_topics=st.integers(1, 90),
    alpha=st.sampled_from([1e-8, 0.1, 1e8]),
    beta=st.sampled_from([1e-8, 0.1, 1e8]),
    n_jobs=st.integers(1, 3),
)
def test_any_corpus_keeps_its_counts(X, n_topics, alpha, beta, n_jobs):
    X[0, 0] += 1
    model = LDA(n_topics, alpha, beta, n_iter=2, n_jobs=n_jobs).fit(X)
    assert_counts_add_up(model, X)
    assert model.transform(X).sum(axis=1) == pytest.approx(1)


def test_counts_beyond_the_precision_of_float32_stay_whole():
    X = np.array([[2**24 + 1001, 3], [1, 2]])
    assert_counts_add_up(LDA(1, n_iter=1).fit(X), X)


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_a_seed_gives_one_model(planted, n_jobs):
    X = planted.X * 3
    first, second, other = (
        LDA(8, n_iter=5, n_jobs=n_jobs, random_state=seed).fit(X) for seed in (1, 1, 2)
    )
    assert_counts_add_up(first, X)
    assert np.array_equal(first.components_, second.components_)
    assert not np.array_equal(first.components_, other.components_)


@pytest.mark.parametrize("n_topics", [3, 20, 50, 200, 1000])
def test_vector_paths_agree_to_the_bit(planted, monkeypatch, n_topics):
    if len(available_paths()) == 1:
        pytest.skip("this processor has one vector path")
    X, results = planted.X[:100], set()
    for path in available_paths():
        monkeypatch.setenv(PATH_VARIABLE, path)
        model = Tune(n_topics, n_iter=13).fit(X, planted.mixtures[:100])
        results.add((model.components_.tobytes(), model.transform(X).tobytes()))
    assert len(results) == 1


def test_a_path_that_cannot_run_is_refused(planted, monkeypatch):
    monkeypatch.setenv(PATH_VARIABLE, "mmx")
    with pytest.raises(ValueError, match=r"this processor runs .*portable"):
        LDA().fit(planted.X)


@pytest.mark.parametrize("estimator", [LDA, Tune])
def test_progress_rises_to_the_end_and_changes_nothing(planted, estimator):
    reports, model = [], estimator(5, n_iter=25, n_jobs=2)
    model.fit(planted.X, planted.mixtures, progress=lambda *report: reports.append(report))
    assert reports == sorted(reports) and reports[-1] == (25, 25)
    unwatched = estimator(5, n_iter=25, n_jobs=2).fit(planted.X, planted.mixtures)
    assert np.array_equal(model.components_, unwatched.components_)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_python_runs_during_a_fit_and_can_stop_it(planted, n_jobs):
    """The sweeps are one call of the kernel: were it to hold the GIL, no report would come."""

    def stop_once_begun(done, total):
        if done:
            raise TimeoutError

    model = LDA(n_iter=FOREVER, n_jobs=n_jobs)
    with pytest.raises(TimeoutError):
        model.fit(planted.X, progress=stop_once_begun)
    assert not hasattr(model, "components_")
    assert not any(thread.name.startswith("topics") for thread in threading.enumerate())


def test_control_c_stops_a_fit():
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from models_core import LDA\n"
        f"LDA(n_iter={FOREVER}, n_jobs=2).fit([[500] * 20] * 20, "
        "progress=lambda *_: print(flush=True))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_two_documents_with_different_words_get_different_topics():
    X = np.eye(2, dtype=int).repeat(30, axis=1) * 200
    model = LDA(2, alpha=0.1, beta=0.1, n_iter=300).fit(X)
    assert_counts_add_up(model, X)
    topics = model.transform(X)
    assert np.abs(topics[0] - topics[1]).min() > 0.9
