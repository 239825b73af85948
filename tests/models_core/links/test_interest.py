import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from models_core.links.interest import blend, exposure, reach_at, usual_reach
from models_core.links.metrics import CUT_OFFS, cumulative_precision, ndcg
from models_core.links.pages import History

PREDICTED = np.array([0.5, 0.3, 0.2])


def test_own_clicks_take_over_from_the_prediction():
    def scores(*clicks):
        return blend(PREDICTED, np.array(clicks, float), np.ones(3), 10)

    assert scores(0, 0, 0) == pytest.approx(PREDICTED)
    assert scores(0, 0, 10) == pytest.approx([0.25, 0.15, 0.6])
    assert scores(1e6, 2e6, 7e6) == pytest.approx([0.1, 0.2, 0.7], abs=1e-5)


def test_a_link_is_not_dull_for_being_unseen():
    clicks = np.array([500.0, 300, 0])
    assert blend(PREDICTED, clicks, np.array([1, 1, 1e-9]), 10) == pytest.approx(PREDICTED)
    assert blend(PREDICTED, clicks, np.ones(3), 10)[2] < 0.01


def test_a_page_without_views_is_seen_as_the_sites_pages_are():
    depths, imported = np.linspace(0, 1, 21), History(np.ones(21), np.zeros(21))
    tracked = History(np.ones(21), 1000 * (1 - 0.8 * depths), 1000)
    reach = usual_reach([depths, depths], [tracked, imported])
    assert exposure(imported, reach_at(reach, depths))[10] == pytest.approx(0.6)
    assert usual_reach([depths], [imported]) == pytest.approx(1)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=1, max_size=15))
def test_ndcg_is_scikit_learns(links):
    scores, gains = np.array([*links, (2, 1)], float).T
    assert ndcg(scores, gains) == pytest.approx(
        [ndcg_score([gains], [scores], k=k) for k in CUT_OFFS]
    )


def test_cumulative_precision_is_the_share_of_clicks_on_the_first_links():
    assert cumulative_precision(np.array([1.0, 3, 2]), np.array([5.0, 1, 4])) == pytest.approx(
        [0.1, 0.5, 1, 1]
    )
