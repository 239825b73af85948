"""A page as the models keep it: its words as codes, and where its links stand."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from models_core.links.codes import BREAK, Codes, encode, find, padded
from models_core.links.pages import Anchor, Floats, Page, Place, destinations
from models_core.text.words import tokenize


@dataclass(frozen=True)
class Text:
    page: Page
    """Without its paragraphs and anchors."""
    codes: Codes
    places: list[Place]
    """Its `destinations`. The fields below have a row for each."""
    anchors: Codes
    """The words of the first link that has any."""
    placement: Floats

    @property
    def depths(self) -> Floats:
        """How much of the text comes before the first link."""
        return self.placement[:, 0]


def read(page: Page) -> Text:
    grouped = destinations(page.anchors)
    codes = encode(page.paragraphs)
    names = [next((link.text for link in links if link.text), "") for links in grouped.values()]
    anchors = padded(map(tokenize, names))
    placement = np.column_stack(
        [_positions(page, list(grouped.values()), names), _mentions(codes, anchors)]
    )
    return Text(page._replace(paragraphs=(), anchors=()), codes, list(grouped), anchors, placement)


def _positions(page: Page, grouped: list[list[Anchor]], names: list[str]) -> Floats:
    # The extra, empty paragraph holds the links of a page whose text is unknown.
    sizes = [*map(len, page.paragraphs), 0]
    before = [0, *accumulate(sizes)]
    neighbours = Counter(anchor.paragraph for anchor in page.anchors)
    rows = []
    for rank, (links, name) in enumerate(zip(grouped, names, strict=True)):
        _, _, paragraph, start = links[0]
        paragraph = min(paragraph, len(page.paragraphs))
        size, offset = sizes[paragraph] + 1, before[paragraph] + start
        rows.append(
            (
                *(offset / (before[-1] + 1), offset, rank, rank / len(grouped), len(grouped)),
                *(paragraph, start / size, size - start - len(name), len(links)),
                *(neighbours[paragraph], neighbours[paragraph] / size),
                *(len(name), name[:1].isupper(), name[:1].isdigit()),
            )
        )
    return np.array(rows, float).reshape(len(grouped), 14)


def _mentions(codes: Codes, anchors: Codes) -> Floats:
    """How often the page has the rarest word of each anchor, in all and for its length."""
    if not len(anchors):
        return np.empty((0, 2))
    words, counts = np.unique(codes, return_counts=True)
    found = np.append(counts, 0)[find(words, anchors)]
    rarest = np.where(anchors == BREAK, len(codes), found).min(axis=1) * anchors.any(axis=1)
    return np.column_stack([rarest, rarest / max(len(codes), 1)])
