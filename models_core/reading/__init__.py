"""From traces of the viewport to measures of reading."""

from models_core.reading.measures import Level, Measures, measure
from models_core.reading.traces import Traces, pack
from models_core.thresholds import Thresholds

__all__ = ["Level", "Measures", "Thresholds", "Traces", "measure", "pack"]
