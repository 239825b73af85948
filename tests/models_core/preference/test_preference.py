from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from statsmodels.stats import inter_rater

from models_core import PreferenceModel
from models_core.preference.distinguishing import d_pair, d_point
from models_core.preference.positions import expected_clicks
from models_core.preference.quality import QualityModel
from models_core.preference.significance import fleiss_kappa
from models_core.preference.validation import auc, validate_quality


def planted(seed, size=3000):
    """Readers differ in pace; a like adds to the reader's own dwell, and quality to the like."""
    random = np.random.default_rng(seed)
    readers, quality = random.integers(0, size // 20, size), random.integers(0, 2, size)
    liked = random.random(size) < 0.25 + 0.4 * quality
    behaviours = random.lognormal(size=(size, 6)) * [1, 1, 0.2, 100, 3, 3]
    pace = random.normal(size=size)[readers]
    behaviours[:, 1] = np.exp(4 + pace + 0.5 * liked + random.normal(0, 0.5, size))
    return PreferenceModel.matrix(behaviours, 1, quality, readers), liked


def test_the_size_of_a_block_changes_no_probability(monkeypatch):
    random = np.random.default_rng(0)
    behaviours = np.where(random.random((300, 6)) < 0.1, np.nan, random.lognormal(size=(300, 6)))
    X = PreferenceModel.matrix(behaviours, readers=random.integers(40, size=300))
    liked = behaviours[:, 1] > random.lognormal(size=300)
    whole = PreferenceModel().fit(X, liked).predict_proba(X)
    monkeypatch.setattr("models_core.preference.combined.BLOCK", 7)
    assert np.allclose(PreferenceModel().fit(X, liked).predict_proba(X), whole)


def test_the_combined_model_beats_the_papers_by_knowing_the_reader():
    X, y = planted(0)
    pb, pbq, combined = (
        cross_val_score(PreferenceModel(method), X, y, scoring="roc_auc").mean()
        for method in ("pb", "pbq", "combined")
    )
    assert 0.55 < pb < pbq - 0.05 < combined - 0.1


@pytest.mark.parametrize("missing", [[], [7], [1, 9], list(range(14))])
def test_it_stays_calibrated_whatever_is_missing(missing):
    model = PreferenceModel().fit(*planted(0))
    X, y = planted(1, 20_000)
    X[:, missing] = np.nan
    likes = model.predict_proba(X)[:, 1]
    for part in np.array_split(likes.argsort(), 4):
        assert likes[part].mean() == pytest.approx(y[part].mean(), abs=0.08)


def test_a_data_frame_is_read_by_its_names():
    X, y = planted(0, 200)
    X = X[:, :8]
    X[:, 5] = np.nan
    frame = pd.DataFrame(X, columns=[*PreferenceModel.behaviours, "position", "quality"])
    frame = frame.drop(columns="intervals").iloc[:, ::-1].assign(article="a")
    expected = PreferenceModel().fit(X, y).predict_proba(X)
    assert PreferenceModel().fit(frame, y).predict_proba(frame) == pytest.approx(expected)
    assert np.array_equal(PreferenceModel.matrix(frame)[:, :6], X[:, :6], equal_nan=True)
    with pytest.raises(ValueError, match="each of the 200 readings"):
        PreferenceModel.matrix(frame, readers=["ann", "ben"])


def test_a_reader_seen_once_is_judged_by_the_reading_and_not_by_a_habit():
    random = np.random.default_rng(0)
    readers, liked = np.arange(3000) // 30, random.random(3000) < 0.2 + np.arange(3000) / 5000
    behaviours = np.full((3000, 6), np.nan)
    # Slow readers like less, yet everyone stays longer with what they like.
    behaviours[:, 1] = np.exp(5 - readers / 50 + 0.4 * liked + random.normal(0, 0.4, 3000))
    model = PreferenceModel().fit(PreferenceModel.matrix(behaviours, readers=readers), liked)
    behaviours[:2, 1] = 20, 200
    short, long = model.predict_proba(PreferenceModel.matrix(behaviours[:2]))[:, 1]
    assert long > short + 0.3


def test_a_missing_behaviour_is_told_from_the_others():
    X, y = planted(0)
    X = X[:, :6]
    X[:, 5] = np.log(X[:, 1]).clip(0) ** 2
    model = PreferenceModel().fit(X, y)
    whole = model.predict_proba(X)[:, 1]
    X[:, 1] = np.nan
    assert model.predict_proba(X)[:, 1] == pytest.approx(whole, abs=0.03)


def test_pbq_is_bayes_rule():
    X, y = planted(0)
    dwell, high = np.log1p(X[:, 1]), X[:, 7] == 1
    like, dislike = (
        group.sum() * norm(dwell[group].mean(), dwell[group].std()).pdf(dwell[high])
        for group in (high & y, high & ~y)
    )
    found = PreferenceModel("pbq").fit(X, y).predict_proba(X[high])[:, 1]
    assert found == pytest.approx(like / (like + dislike), abs=0.002)


def test_scikit_learns_conventions():
    X, y = planted(0, 400)
    names = np.where(y, "yes", "no")
    model = clone(PreferenceModel()).fit(X[:, :8], names)
    assert (model.predict(X[:, :8]) == names).mean() > 0.6
    with pytest.raises(ValueError, match="two classes"):
        model.fit(X, np.arange(len(y)) % 5)
    with pytest.raises(ValueError, match="needs the columns"):
        model.fit(X[:, :3], y)


def articles_with_quirks(seed, effect, count=300, readings=8):
    random = np.random.default_rng(seed)
    is_high, articles = random.random(count) < 0.6, np.repeat(np.arange(count), readings)
    quirks = random.normal(size=(count, 6)) + effect * is_high[:, None] * [0, 1, 0, 0, 0, 0]
    return (
        np.exp((quirks[articles] + random.normal(size=(len(articles), 6))) / 2),
        articles,
        is_high,
    )


def test_an_articles_quirks_do_not_leak_across_folds():
    assert validate_quality(*articles_with_quirks(0, effect=0), 2).auc < 0.58
    assert validate_quality(*articles_with_quirks(0, effect=2), 2).auc > 0.85


def test_more_readers_narrow_the_interval():
    behaviours, articles, is_high = articles_with_quirks(0, effect=2)
    model = QualityModel.fit(behaviours, articles, is_high)
    one, many = (
        np.ptp(model.estimate(np.full((count, 6), 1.6), np.zeros(count, int)).interval)
        for count in (1, 200)
    )
    assert many < one / 2


cases = st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=25)


@given(cases)
def test_d_scores_equal_their_definitions(rows):
    behaviour, quality, readers = np.array(rows, float).T
    pairs = [(a[0], b[0]) for a, b in permutations(rows, 2) if a[2] == b[2] and a[1] < b[1]]
    right = max(sum(a < b for a, b in pairs), sum(a > b for a, b in pairs))
    found = d_pair(behaviour, quality, readers)
    assert (found and found.score) == (right / len(pairs) if pairs else None)
    high = quality > 1
    if 0 < high.sum() < len(high):
        cuts = [(sign * (behaviour - cut) > 0) for sign in (1, -1) for cut in np.arange(-0.5, 4)]
        best = max((cut == high).mean() for cut in cuts)
        assert d_point(behaviour, high * 1.0).score == pytest.approx(best)
        assert auc(behaviour, high) == pytest.approx(roc_auc_score(high, behaviour))


def test_fleiss_kappa_matches_statsmodels():
    ratings = np.random.default_rng(0).integers(0, 2, (40, 3)) + np.arange(40)[:, None] % 3
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings)[0])
    assert fleiss_kappa(np.repeat(np.arange(40), 3), ratings.ravel() * 1.0) == pytest.approx(
        expected
    )


def test_expected_clicks_follow_a_bump_that_many_articles_show():
    positions, shown = np.tile(np.arange(1, 11), 60), np.full(600, 1000.0)
    rates = np.where(positions == 7, 0.1, 0.2 / positions)
    expected = expected_clicks(np.zeros(600), positions, shown, rates * shown)
    assert expected == pytest.approx(rates * shown, rel=0.07)
