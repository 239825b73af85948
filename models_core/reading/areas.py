"""A view as the order in which it visited the areas of an article (Lagun and Lalmas, 4.3)."""

from enum import IntEnum
from itertools import pairwise

import numpy as np

from models_core.reading.measures import Longs
from models_core.reading.traces import BODY, COMMENTS, CONTINUES, PASSING, Traces

SHORTEST_STAY_MS = 1000


class Area(IntEnum):
    TOP = 0
    MIDDLE = 1
    BOTTOM = 2
    COMMENT = 3


def area_sequences(traces: Traces, stop_ms: Longs) -> list[tuple[int, ...]]:
    """Per view: the nearest visible area of each stop of a second or more, without repeats."""
    views, flags = traces.stops.views, traces.stops.rows[:, 3]
    # A stop that a layout shift cut in pieces is one stay.
    stays = np.cumsum((flags & CONTINUES == 0) | (np.diff(views, prepend=-1) != 0))
    is_held = flags & PASSING == 0
    is_held &= np.bincount(stays, stop_ms * is_held)[stays] >= SHORTEST_STAY_MS
    views = views[is_held]
    areas = _nearest_areas(traces.stops.rows[is_held, :2].astype(float), traces.regions[views])
    views, areas = views[areas >= 0], areas[areas >= 0]
    is_move = np.diff(views * len(Area) + areas, prepend=-1) != 0
    visited = areas[is_move].tolist()
    bounds = np.searchsorted(views[is_move], np.arange(len(traces) + 1)).tolist()
    return [tuple(visited[start:end]) for start, end in pairwise(bounds)]


def _nearest_areas(viewports: np.ndarray, regions: np.ndarray) -> Longs:
    """-1 where no area is on screen."""
    top, screen = viewports.T
    body_top, body_height = regions[:, BODY].astype(float).T
    comments_top, comments_height = regions[:, COMMENTS].astype(float).T
    centre = top + screen / 2
    size = np.minimum(screen, body_height)
    starts = body_top + np.array([[0], [0.5], [1]]) * (body_height - size)
    # A headline and its picture may fill the first screen; they belong to the top.
    starts[Area.TOP] = np.minimum(starts[Area.TOP], centre - size / 2)
    # Of a long thread, the screenful that is nearest.
    comments_size = np.minimum(screen, comments_height)
    comments_start = np.clip(top, comments_top, comments_top + comments_height - comments_size)
    starts = np.vstack([starts, comments_start])
    sizes = np.vstack([size, size, size, comments_size])
    distances = np.abs(starts + sizes / 2 - centre)
    is_visible = (sizes > 0) & (distances < (screen + sizes) / 2)
    nearest = np.where(is_visible, distances, np.inf).argmin(axis=0)
    return np.where(is_visible.any(axis=0), nearest, -1)
