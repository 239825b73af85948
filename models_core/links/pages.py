"""Pages, their links, and what readers did with them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]

Place = int | str
"""What a link leads to: the key of a page, or any name for what is not one of the site's."""


class Anchor(NamedTuple):
    place: Place
    text: str
    paragraph: int
    start: int
    """Where `text` begins in its paragraph."""


class Page(NamedTuple):
    key: int = 0
    """0 for a draft."""
    title: str = ""
    paragraphs: Sequence[str] = ()
    anchors: Sequence[Anchor] = ()
    """In reading order."""
    section: str = ""
    tags: Sequence[str] = ()
    day: float = np.nan
    """Of its publication, as an ordinal."""
    stamp: int = 0
    """It changes with the title or the text."""


class History(NamedTuple):
    """Each array has a number for each of a page's `destinations`."""

    clicks: Floats
    seen: Floats
    """By how many of `views`."""
    views: int = 0
    by_context: Mapping[str, Floats] = {}
    """The clicks of each of the `contexts` that is known."""


def destinations(anchors: Sequence[Anchor]) -> dict[Place, list[Anchor]]:
    """In the order of their first links. A click does not say which of two such links it was."""
    grouped: dict[Place, list[Anchor]] = {}
    for anchor in anchors:
        grouped.setdefault(anchor.place, []).append(anchor)
    return grouped
