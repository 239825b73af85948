import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from models_core.intervals import wilson_interval
from models_core.reading import Traces, measure, pack
from models_core.reading.totals import Total, Totals, packed_totals


def totals_of(dwell_ms, weight=1):
    traces = Traces.unpack(pack(stops=[0, 600, ms, 0], paragraphs=[0, 300]) for ms in dwell_ms)
    return packed_totals(traces, measure(traces), [weight] * len(dwell_ms))


dwells = st.lists(st.integers(100, 86_400_000), min_size=1, max_size=30)


@given(dwells)
def test_mean_and_median(dwell_ms):
    totals = Totals.unpack(totals_of(dwell_ms))
    assert totals.views == len(dwell_ms)
    assert totals.mean(Total.DWELL_MS) == pytest.approx(np.mean(dwell_ms) / 1000)
    assert totals.median_dwell_seconds() == pytest.approx(np.median(dwell_ms) / 1000, rel=0.02)
    assert totals.paragraphs[0, 0] == sum(dwell_ms)


@given(dwells, dwells)
def test_taking_views_out_leaves_no_remainder(kept, revised):
    packed = totals_of(kept + revised) + totals_of(revised, weight=-1)
    assert Totals.unpack(packed).pack() == Totals.unpack(totals_of(kept)).pack()


def test_no_views_give_no_figures():
    totals = Totals.unpack([])
    assert (totals.mean(Total.DWELL_MS), totals.median_dwell_seconds()) == (None, None)
    assert wilson_interval(0, 0) is None


@pytest.mark.parametrize(("hits", "trials"), [(12, 120), (0, 3), (3, 3)])
def test_wilson_interval_agrees_with_scipy(hits, trials):
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    assert wilson_interval(hits, trials) == pytest.approx(tuple(expected), abs=1e-6)
