import numpy as np
import pytest
from pytest import approx
from scipy import stats

from models_core.intervals import wilson_interval
from models_core.statistics import Moments, anova, density, kolmogorov_smirnov
from models_core.usual import usual_shares


def moments(groups):
    return Moments(*np.array([(len(g), np.sum(g), np.sum(np.square(g))) for g in groups]).T)


@pytest.mark.parametrize("seed", range(10))
def test_agreement_with_scipy(seed):
    random = np.random.default_rng(seed)
    groups = [random.lognormal(random.normal(3, 0.1), 1, random.integers(2, 3000)) for _ in "abcd"]
    assert moments(groups).standard_errors == approx([stats.sem(group) for group in groups])
    assert anova(moments([*groups, []])) == approx(tuple(stats.f_oneway(*groups)))
    assert kolmogorov_smirnov(*groups[:2]) == approx(tuple(stats.ks_2samp(*groups[:2])), rel=0.05)
    points, kernel = np.linspace(0, 200, 30), stats.gaussian_kde(groups[0])
    assert density(groups[0], points) == approx(kernel(points) + kernel(-points), abs=1e-7)
    trials = int(random.integers(1, 200))
    for hits in (0, trials // 3, trials):
        expected = stats.binomtest(hits, trials).proportion_ci(method="wilson")
        assert wilson_interval(hits, trials) == approx(tuple(expected), abs=1e-7)


def test_what_cannot_be_known_is_not_given():
    assert anova(moments([[1, 2, 3], []])) is None
    assert anova(moments([[0.1] * 3, [0.7] * 3])) is None
    assert np.isnan(moments([[1], []]).standard_errors).all()
    assert kolmogorov_smirnov(np.ones(3), np.ones(0)) is None
    assert density(np.ones(3), np.ones(1)) is None
    assert wilson_interval(0, 0) is None


def test_an_empty_cell_borrows_what_is_usual_from_its_neighbours():
    random, shape = np.random.default_rng(1), (2, 5, 3, 4)
    log_odds = sum(np.ix_(*(random.normal(0, 0.7, size) for size in shape)))
    planted = 1 / (1 + np.exp(-log_odds))
    views = 5000 * (random.random(shape) < 0.7)
    hits = random.binomial(views, planted)
    assert usual_shares(np.stack([hits, views - hits], -1))[..., 0] == approx(planted, abs=0.025)
