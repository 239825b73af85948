import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.dashboard.charts import Chart, Line, round_top
from app.dashboard.wording import duration, percent


@given(st.floats(1e-6, 1e9))
def test_an_axis_holds_its_highest_value_with_little_to_spare(highest):
    assert highest <= round_top(highest) * (1 + 1e-12) <= 1.51 * highest


def test_a_missing_value_is_a_gap_and_an_unfinished_one_stands_apart():
    line = Line("Views", [4, None, 2, 4, 1], is_growing=True)
    settled, growing = Chart("Views", list("abcde"), [line]).paths(line)
    assert settled == "M10.00 0.0h0M50.00 50.0h0L70.00 0.0"
    assert growing == "M70.00 0.0L90.00 75.0"


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(None, "–"), (9.94, "9.9 s"), (59.6, "1 min 00 s"), (3725, "1 h 02 min"), (4e6, "1,111 h")],
)
def test_durations(seconds, text):
    assert duration(seconds) == text.replace(" ", "\xa0")


def test_no_data_is_never_zero():
    assert (percent(None), percent(0), percent(-0.0001)) == ("–", "0%", "0%")
