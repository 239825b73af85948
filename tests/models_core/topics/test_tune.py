import numpy as np
import pytest
from scipy.special import digamma
from sklearn.model_selection import GridSearchCV

from models_core import LDA, Tune
from models_core.topics import dirichlet
from models_core.topics.fitted import ProfileModel

TOPIC_PROFILES = (
    np.array([[7, 1, 1, 1], [1, 7, 1, 1], [1, 1, 7, 1], [1, 1, 1, 7], [4, 1, 4, 1]]) / 10
)
X = np.array([[2, 0, 1], [0, 0, 0], [1, 3, 0]])


@pytest.fixture(scope="module")
def profiles(planted):
    return np.random.default_rng(1).multinomial(300, planted.mixtures @ TOPIC_PROFILES) / 300


def tune(**settings):
    return Tune(**{"n_topics": 5, "alpha": 0.2, "beta": 0.05, "n_iter": 60, **settings})


# A stronger pull draws an article's minor topics into its main one, which blurs their words.
@pytest.mark.parametrize(("power", "blur"), [(0.1, 0.07), (0.3, 0.25)])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_planted_profiles_are_recovered_and_predicted(planted, profiles, n_jobs, power, blur):
    model = tune(n_jobs=n_jobs, power=power).fit(planted.X[:500], profiles[:500])
    order, distances = planted.match(model)
    assert distances.max() < blur
    assert np.corrcoef(model.topic_profiles_[order].flat, TOPIC_PROFILES.flat)[0, 1] > 0.98
    predicted = model.predict(planted.X[500:])
    assert predicted.sum(axis=1) == pytest.approx(1) and predicted.min() >= 0
    assert np.abs(predicted - planted.mixtures[500:] @ TOPIC_PROFILES).mean() < 0.025


def test_profiles_split_articles_whose_words_cannot():
    rng = np.random.default_rng(0)
    same_words, group = rng.multinomial(50, np.full(40, 1 / 40), 200), np.arange(200) % 2
    read = rng.multinomial(200, TOPIC_PROFILES[group])

    def separation(power):
        counts = tune(n_topics=2, power=power, n_iter=150).fit(same_words, read).document_counts_
        return abs(np.corrcoef(counts[:, 0], group)[0, 1])

    assert separation(1) > 0.95 and separation(0) < 0.3


def test_power_zero_is_lda(planted, profiles):
    plain = LDA(5, alpha=0.2, beta=0.05, n_iter=60).fit(planted.X)
    assert np.array_equal(tune(power=0).fit(planted.X, profiles).components_, plain.components_)


def test_power_can_be_cross_validated(planted, profiles):
    search = GridSearchCV(tune(n_iter=30), {"power": [0.3, 1]}, cv=2).fit(planted.X, profiles)
    assert search.best_score_ > 0.8


def test_articles_with_few_views_weigh_little(planted, profiles):
    noisy, views = profiles.copy(), np.full(600, 1000)
    noisy[::2], views[::2] = [1, 0, 0, 0], 1
    predicted = tune().fit(planted.X, noisy, views).predict(planted.X)
    assert np.abs(predicted - profiles).mean() < 0.04


@pytest.mark.parametrize(
    "given",
    [
        [[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.2, 0.3, 0]],
        [[0.5, 0.5, 0, 0]] * 3,
        [[0, 0, 1, 0]] * 3,
        [[30, 10, 0, 0], [0, 0, 0, 0], [1, 1, 0, 0]],
        [[1]] * 3,
    ],
)
@pytest.mark.parametrize("n_topics", [1, 30])
def test_degenerate_profiles_stay_finite_and_unseen_levels_drop_out(given, n_topics):
    model = tune(n_topics=n_topics, power=1).fit(X, given)
    unseen = ~np.any(given, axis=0)
    for shares in (model.predict(X), model.topic_profiles_):
        assert shares.sum(axis=1) == pytest.approx(1)
        assert not shares[:, unseen].any()


@pytest.mark.parametrize(
    ("given", "views", "cause"),
    [
        ([[1, 0]] * 2, None, "3 rows"),
        ([1, 0, 0], None, "3 rows"),
        (None, None, "3 rows"),
        ([[1, -1]] * 3, None, "negative"),
        ([[1, np.nan]] * 3, None, "NaN"),
        ([[0, 0]] * 3, None, "No article"),
        ([[1, 1]] * 3, [1, 2], "views must be 3"),
        ([[1, 1]] * 3, [1, 2, -3], "views must be finite"),
    ],
)
def test_bad_profiles_are_refused(given, views, cause):
    with pytest.raises(ValueError, match=cause):
        tune().fit(X, given, views)


def test_a_saved_model_predicts_alike(planted, profiles):
    model = tune(n_iter=5).fit(planted.X, profiles)
    loaded = ProfileModel.from_bytes(model.model_.to_bytes())
    assert np.array_equal(loaded.profiles(loaded.transform(planted.X)), model.predict(planted.X))


def test_newton_finds_the_dirichlet_with_the_given_mean_logs():
    psi = np.array([[0.05, 0.3, 2], [1, 1, 1], [8, 3, 5]])
    mean_logs = digamma(psi) - digamma(psi.sum(axis=1, keepdims=True))
    assert dirichlet.estimate(mean_logs) == pytest.approx(psi, rel=0.02)
