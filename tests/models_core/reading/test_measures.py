import json
from itertools import chain
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.reading import Level, Thresholds, Traces, measure, pack
from models_core.reading.traces import CONTINUES, PASSING

PAGE = {
    "paragraphs": list(chain(*((200 + 300 * i, 300) for i in range(10)))),
    "header": (0, 200),
    "body": (200, 3000),
    "comments": (3200, 1000),
}


def measured(stops, thresholds=None, **trace):
    """Stops are (y, seconds) with, if need be, flags and a height."""

    def row(y, seconds, flags=0, height=600):
        return y, height, round(seconds * 1000), flags

    packed = pack(stops=chain(*(row(*stop) for stop in stops)), **PAGE | trace)
    return measure(Traces.unpack([packed]), thresholds)


@pytest.mark.parametrize(
    ("stops", "clicks", "dwell", "share", "ratio", "regions", "changes", "level"),
    [
        ([(0, 4)], 0, 4, 0, 0.133, [4, 4, 0], 0, "BOUNCE"),
        ([(0, 7), (600, 7)], 0, 14, 0.333, 0.333, [7, 14, 0], 0, "SHALLOW"),
        ([(0, 6), (600, 6), (1200, 6), (1800, 2)], 0, 20, 0.533, 0.733, [6, 20, 0], 0, "DEEP"),
        ([(0, 6), (600, 6), (1200, 6), (3300, 3)], 1, 21, 0.533, 0.533, [6, 18, 3], 0, "COMPLETE"),
        ([(0, 3), (300, 3), (600, 1), (300, 4)], 0, 11, 0.2, 0.333, [3, 11, 0], 1, "SHALLOW"),
    ],
)
def test_worked_examples(stops, clicks, dwell, share, ratio, regions, changes, level):
    m = measured(stops, interactions=clicks)
    assert m.dwell_ms[0] == dwell * 1000
    assert m.read_share[0] == pytest.approx(share, abs=5e-4)
    assert m.reading_ratio[0] == pytest.approx(ratio, abs=5e-4)
    assert m.reading_speed[0] == pytest.approx(ratio * 3000 / dwell, rel=5e-3)
    assert (m.region_ms[0] / 1000).tolist() == regions
    assert (m.direction_changes[0], m.intervals[0]) == (changes, len(stops))
    assert m.level[0] == Level[level]


def test_a_paragraph_earns_time_by_its_visible_share():
    m = measured([(0, 3), (300, 3), (600, 1), (300, 4)])
    assert m.paragraph_ms[0] == 7667
    assert m.paragraph_reached.tolist() == [True] * 4 + [False] * 6
    assert m.paragraph_read.tolist() == [True] * 2 + [False] * 8


def test_thresholds_are_exclusive_as_defined():
    assert measured([(0, 5)]).read_share[0] == 0
    assert measured([(0, 10)]).level[0] == Level.SHALLOW
    assert measured([(200, 6), (800, 6), (1100, 6)]).level[0] == Level.DEEP


def test_time_stops_at_the_idle_limit_and_resumes_with_input():
    lunch = {"stops": [(0, 1000), (600, 8)], "gaps": [2000, 990_000, 1_000_000, 8000]}
    assert measured(**lunch).stop_ms.tolist() == [70_000, 8000]
    assert measured(**lunch).engaged_ms[0] == 15_000 + 5000
    assert measured(**lunch, thresholds=Thresholds(idle_seconds=inf)).dwell_ms[0] == 1_008_000


def test_a_position_that_is_only_passed_does_not_advance_the_ratio():
    m = measured([(0, 6), (1500, 0.25, PASSING), (2600, 0.099), (3300, 3)])
    assert m.reading_ratio[0] == pytest.approx(400 / 3000)
    assert (m.dwell_ms[0], m.intervals[0]) == (9349, 2)


@pytest.mark.parametrize(
    ("stops", "changes"),
    [
        ([(0, 1), (300, 1), (291, 1), (600, 1)], 0),
        ([(0, 1), (300, 1), (294, 1), (288, 1), (600, 1)], 2),
        ([(0, 1), (600, 1), (350, 1, CONTINUES), (900, 1)], 0),
        ([(0, 1), (660, 1, 0, 540), (600, 1), (900, 1)], 0),
    ],
    ids=["a twitch", "a slow scroll back", "a layout shift", "a sticky header leaves"],
)
def test_direction_changes(stops, changes):
    assert measured(stops).direction_changes[0] == changes


def test_a_hidden_paragraph_earns_nothing_meanwhile():
    m = measured([(200, 4), (200, 6, CONTINUES)], hidden=[0, 1, 4000, 10_000])
    assert m.paragraph_ms[:2].tolist() == [4000, 10_000]
    assert m.intervals[0] == 1


def test_folded_text_is_not_reached_before_it_unfolds():
    m = measured([(200, 8, 0, 3200), (200, 2, CONTINUES)], hidden=[2, 8, 0, 8000])
    assert m.reading_ratio[0] == pytest.approx(0.2)


def test_finishing_needs_both_depth_and_the_end():
    assert measured([(200 + 600 * i, 6) for i in range(5)]).finished[0]
    assert not measured([(0, 12), (2600, 1)]).finished[0]


def test_an_empty_trace_and_an_empty_batch():
    assert measure(Traces.unpack([pack(stops=[])])).level.tolist() == [Level.BOUNCE]
    assert len(measure(Traces.unpack([])).level) == 0


def test_a_damaged_trace_is_an_error():
    packed = pack(stops=[0, 600, 5000, 0], **PAGE)
    for length in range(len(packed)):
        with pytest.raises(ValueError, match="cut short"):
            Traces.unpack([packed[:length]])


stop_rows = st.tuples(
    st.integers(-20, 200), st.integers(0, 80), st.integers(0, 9000), st.integers(0, 3)
)
span_rows = st.lists(st.tuples(st.integers(0, 6000), st.integers(0, 12_000)), max_size=5)


def laid_end_to_end(spans, scale=1):
    rows, end = [], 0
    for space, length in spans:
        rows.append((end + space // scale, length // scale))
        end = sum(rows[-1])
    return rows


@given(st.lists(st.tuples(st.lists(stop_rows, max_size=8), span_rows, span_rows), max_size=4))
def test_a_batch_agrees_with_counting_every_pixel_and_millisecond(views):
    views = [(s, laid_end_to_end(g), laid_end_to_end(p, 300)) for s, g, p in views]
    traces = Traces.unpack(
        pack(stops=chain(*s), gaps=chain(*g), paragraphs=chain(*p)) for s, g, p in views
    )
    m = measure(traces, Thresholds(idle_seconds=6))
    for view, (stops, gaps, paragraphs) in enumerate(views):
        assert traces.stops.rows[traces.stops.of(view)].tolist() == list(map(list, stops))
        present = np.ones(100_000, bool)
        for start, length in gaps:
            present[start + 6000 : start + length] = False
        time_at, clock = np.zeros(400), 0
        for top, height, ms, _ in stops:
            time_at[max(top, 0) : max(top + height, 0)] += present[clock : clock + ms].sum()
            clock += ms
        rows = [time_at[top : top + height] for top, height in paragraphs]
        text = np.concatenate([[], *rows])
        own = traces.paragraphs.of(view)
        assert m.dwell_ms[view] == present[:clock].sum()
        assert m.read_share[view] == pytest.approx((text > 5000).mean() if len(text) else 0)
        assert m.paragraph_ms[own] == pytest.approx([r.sum() / max(len(r), 1) for r in rows], abs=1)
        assert m.paragraph_read[own].tolist() == [0 < len(r) <= 2 * (r > 5000).sum() for r in rows]


def test_real_readings_give_the_studys_paragraph_times(real_data):
    lines = (real_data / "scroll_traces.jsonl").read_text().splitlines()
    readings = [json.loads(line) for line in lines]
    traces = Traces.unpack(
        pack(
            stops=chain(*((y, r["viewport_height"], ms, 0) for y, ms in r["stops"])),
            paragraphs=chain(*r["paragraphs"]),
        )
        for r in readings
    )
    m = measure(traces, Thresholds(idle_seconds=inf))
    assert len(readings) > 100
    for view, reading in enumerate(readings):
        assert m.paragraph_ms[traces.paragraphs.of(view)] / 1000 == pytest.approx(
            reading["paragraph_seconds"], abs=0.01 * m.dwell_ms[view] / 1000
        )
