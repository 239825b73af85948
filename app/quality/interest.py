"""Readers use the scale of interest differently, so the paper ranks topics within each reader."""

from typing import Literal, get_args

import numpy as np

from app.quality.readings import Readings
from models_core.preference.readings import Floats, numbered

Interest = Literal["min", "mid", "max"]
INTERESTS: tuple[Interest, ...] = get_args(Interest)
MIDDLE_ANSWER = 3


def interest_levels(readings: Readings) -> Floats:
    """Places in INTERESTS. For a reader who gave only one answer, the scale itself decides."""
    answers, readers = readings["topic_interest"], numbered(readings["reader"])
    lowest, highest = np.full((2, len(readings)), np.nan)
    np.fmin.at(lowest, readers, answers)
    np.fmax.at(highest, readers, answers)
    lowest, highest = lowest[readers], highest[readers]
    ranked = 1.0 + (answers == highest) - (answers == lowest)
    levels = np.where(lowest < highest, ranked, 1 + np.sign(answers - MIDDLE_ANSWER))
    return np.where(np.isnan(answers), np.nan, levels)
