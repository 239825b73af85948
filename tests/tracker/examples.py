"""Readings of the page in `pages`, worked out by hand from the definitions of the measures."""

from typing import NamedTuple


class Example(NamedTuple):
    stops: list
    dwell: float
    read_share: float
    ratio: float
    regions: list
    changes: int
    level: str

    def perform(self, reader):
        reader.read(*self.stops)
        if self.level == "complete":
            reader.page.mouse.click(400, 300)


FIRST_THREE = [(0, 6), (600, 6), (1200, 6)]
EXAMPLES = [
    Example([(0, 4)], 4, 0, 0.133, [4, 4, 0], 0, "bounce"),
    Example([(0, 7), (600, 7)], 14, 0.333, 0.333, [7, 14, 0], 0, "shallow"),
    Example([*FIRST_THREE, (1800, 2)], 20, 0.533, 0.733, [6, 20, 0], 0, "deep"),
    Example([*FIRST_THREE, (3300, 3)], 21, 0.533, 0.533, [6, 18, 3], 0, "complete"),
    Example([(0, 3), (300, 3), (600, 1), (300, 4)], 11, 0.2, 0.333, [3, 11, 0], 1, "shallow"),
]
