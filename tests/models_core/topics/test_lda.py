import gzip
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from models_core import LDA, JointTransitionTopics, Tune
from models_core.topics.fitted import TopicModel

SMALL = np.array([[2, 0, 1, 0], [0, 0, 0, 0], [1, 3, 0, 0]])


@pytest.fixture(scope="module")
def model(planted):
    return LDA(5, alpha=0.2, beta=0.05, n_iter=100).fit(planted.X)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_planted_topics_and_mixtures_are_recovered(planted, n_jobs):
    model = LDA(5, alpha=0.2, beta=0.05, n_iter=100, n_jobs=n_jobs).fit(planted.X[:500])
    order, distances = planted.match(model)
    assert distances.max() < 0.05
    assert np.abs(model.transform(planted.X[500:])[:, order] - planted.mixtures[500:]).mean() < 0.03


def test_topics_tell_the_sections_of_real_news_apart(real_data):
    with gzip.open(real_data / "bbc_news.jsonl.gz") as lines:
        articles = [json.loads(line) for line in lines][::2]
    pipeline = make_pipeline(CountVectorizer(stop_words="english"), LDA(20))
    topics = pipeline.fit_transform([article["text"] for article in articles])
    sections = [article["section"] for article in articles]
    assert cross_val_score(LogisticRegression(C=100), topics, sections, cv=3).mean() > 0.9


def test_inference_is_twenty_steps_of_expectation_maximisation(planted):
    model = LDA(37, alpha=0.3, n_iter=20).fit(planted.X)
    topics = model.components_ / model.components_.sum(axis=1, keepdims=True)
    X, mixtures = planted.X[:20].toarray(), np.ones((20, 37))
    for _ in range(20):
        mixtures = 0.3 + mixtures * ((X / (mixtures @ topics)) @ topics.T)
    expected = mixtures / mixtures.sum(axis=1, keepdims=True)
    assert model.transform(X) == pytest.approx(expected, abs=1e-5)


def test_a_text_gets_the_same_topics_however_it_is_given(planted, model):
    together, text = model.transform(planted.X), planted.X[[300]]
    assert np.array_equal(model.model_.transform(planted.X, n_threads=2), together)
    assert np.array_equal(model.transform(text)[0], together[300])
    assert np.array_equal(model.model_.transform_words(text.indices, text.data), together[300])
    tokens = np.repeat(text.indices, text.data)[::-1].tolist()
    assert np.array_equal(model.model_.transform_words(tokens), together[300])


def test_empty_documents_and_unseen_words_get_the_prior():
    model = LDA(2).fit(SMALL)
    assert model.transform([[0, 0, 0, 0], [0, 0, 0, 2**31 - 1]]).tolist() == [[0.5, 0.5]] * 2
    assert model.model_.transform_words([]).tolist() == [0.5, 0.5]
    assert model.transform([[1, 0, 0, 9]]) == pytest.approx(model.transform([[1, 0, 0, 0]]))
    assert model.transform(SMALL[:0]).shape == (0, 2)


def test_one_topic_holds_everything():
    model = LDA(1, beta=0.5)
    assert model.fit_transform(SMALL).tolist() == [[1.0]] * 3
    assert model.components_.tolist() == [[3.5, 3.5, 1.5, 0.5]]


def test_log_likelihood_of_a_worked_example():
    # With one topic and beta = 1, the words a, a, b have probability 1/2 · 2/3 · 1/4.
    assert LDA(1, beta=1).fit([[2, 1]]).log_likelihood() == pytest.approx(np.log(1 / 12) / 3)


def test_a_saved_model_infers_alike_without_scikit_learn_or_scipy(model, tmp_path):
    (tmp_path / "model.npz").write_bytes(model.model_.to_bytes())
    script = (
        "import pathlib, sys; from models_core.topics.fitted import TopicModel\n"
        "model = TopicModel.from_bytes(pathlib.Path(sys.argv[1]).read_bytes())\n"
        "print(model.transform_words(range(99)).tolist())\n"
        "assert not {'sklearn', 'scipy'} & set(sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.npz"])
    assert json.loads(printed) == model.model_.transform_words(range(99)).tolist()


def test_a_file_that_holds_a_pickle_is_refused():
    saved = TopicModel(np.array([[{}]]), 1.0, 0.1).to_bytes()
    with pytest.raises(ValueError, match="allow_pickle"):
        TopicModel.from_bytes(saved)


def test_a_fitted_model_can_be_sent_to_a_worker(planted, model):
    topics = model.transform(planted.X)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).transform(planted.X), topics)


@pytest.mark.parametrize("estimator", [LDA, Tune, JointTransitionTopics])
def test_conventions_of_scikit_learn(estimator):
    pairs, original = [[0, 2], [2, 1], [1, 0]], estimator(n_topics=3, n_iter=4)
    copy = clone(original.fit(SMALL, pairs))
    assert copy.get_params() == original.get_params()
    extra = [pairs] if estimator is JointTransitionTopics else []
    with pytest.raises(NotFittedError):
        copy.transform(SMALL, *extra)
    assert np.array_equal(copy.fit_transform(SMALL, pairs), original.transform(SMALL, *extra))
    assert copy.set_params(n_topics=2).fit(SMALL, pairs).components_.shape == (2, 4)
    assert copy.n_features_in_ == 4


def test_the_score_chooses_the_planted_number_of_topics(planted):
    search = GridSearchCV(LDA(n_iter=60), {"n_topics": [1, 5, 80]}, cv=2, refit=False)
    assert search.fit(planted.X).best_params_ == {"n_topics": 5}


def test_a_pipeline_names_its_topics():
    pipeline = make_pipeline(CountVectorizer(), LDA(2)).fit(["aa bb", "bb cc"])
    assert pipeline.get_feature_names_out().tolist() == ["lda0", "lda1"]


def test_millions_of_unused_columns_are_allowed():
    X = sparse.coo_array(([2, 3], ([0, 1], [5, 2**21 - 1])), shape=(2, 2**21))
    assert LDA(2, n_iter=3).fit(X).document_counts_.sum(axis=1).tolist() == [2, 3]
