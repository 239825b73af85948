"""What the server makes of a beacon."""

import json
from types import SimpleNamespace

from app.collect.beacon import parse_beacon, without_unstorable
from app.pageviews.counting import trace_of
from models_core.reading import Level, Thresholds, Traces, measure


def as_collected(beacon):
    return parse_beacon(without_unstorable(json.dumps(beacon).encode()))


def measured(beacon, **thresholds):
    """The view's measures, with times in seconds. The beacon must pass the collector's checks."""
    trace = trace_of(as_collected(beacon))
    result = measure(Traces.unpack([trace]), Thresholds(**thresholds))
    return SimpleNamespace(
        level=Level(result.level[0]).name.lower(),
        dwell=result.dwell_ms[0] / 1000,
        engaged=result.engaged_ms[0] / 1000,
        regions=(result.region_ms[0] / 1000).tolist(),
        read_share=round(float(result.read_share[0]), 3),
        ratio=round(float(result.reading_ratio[0]), 3),
        changes=int(result.direction_changes[0]),
        intervals=int(result.intervals[0]),
        paragraphs=(result.paragraph_ms / 1000).round(1).tolist(),
    )
