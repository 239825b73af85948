"""What a view's teasers are, and how a sampled list of them is stored."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from app.pageviews.views import View

IMPRESSION_MS = 1000
LAST_POSITION = 100
"""Later positions are summed with this one."""
LIST_SLOTS = 256
LISTED_TEASER = np.dtype([("target", "<i4"), ("position", "<i2"), ("clicked", "?")])


class Surface(IntEnum):
    """A position draws other clicks on a front page than under an article."""

    LIST_PAGE = 0
    ARTICLE = 1
    IMPORTED = 2


class Teaser(NamedTuple):
    target: int
    position: int
    ms: int
    clicked: int


def impressions(view: View) -> list[Teaser]:
    """The teasers that were clicked, or on screen for long enough."""
    numbers = iter(view.teasers or ())
    return [
        Teaser(target, position, ms, clicked)
        for target, position, ms, clicked in zip(numbers, numbers, numbers, numbers, strict=True)
        if clicked or ms >= IMPRESSION_MS
    ]
