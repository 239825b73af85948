"""From traces of the viewport to measures of reading."""

from models_core.reading.measures import Level, Measures, measure
from models_core.reading.thresholds import Thresholds
from models_core.reading.traces import Traces, pack

__all__ = ["Level", "Measures", "Thresholds", "Traces", "measure", "pack"]
