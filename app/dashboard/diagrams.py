"""Lays out a reading pattern: the article's areas in a row, and arcs for the moves between them."""

from typing import NamedTuple

from app.reports.patterns import Pattern

AREAS = {"top": 30, "middle": 100, "bottom": 170, "comment": 240}
"""Each area's x."""
Y, RADIUS = 50, 22
FAINTEST_MOVE = 0.08
STEPS = 12


class Move(NamedTuple):
    source: str
    target: str
    path: str
    chance: float
    """That a reader who is at `source` makes it."""
    width: float
    is_back: bool


def moves_of(pattern: Pattern) -> list[Move]:
    """The moves that its readers often make. Those onward arc above, those back below."""
    visits = _visits(pattern)
    moves = []
    for source, start in AREAS.items():
        for target, end in AREAS.items():
            chance = pattern.transitions[source][target]
            if source != target and (flow := min(1, visits[source] * chance)) >= FAINTEST_MOVE:
                side = 1 if end < start else -1
                edge, bow = Y + side * RADIUS, Y + side * (RADIUS + 14 + abs(end - start) / 6)
                path = f"M{start} {edge}Q{(start + end) / 2} {bow:.0f} {end} {edge}"
                moves.append(Move(source, target, path, chance, round(1 + 5 * flow, 1), side > 0))
    return moves


def _visits(pattern: Pattern) -> dict[str, float]:
    """How often a reader comes to each area. A chance alone says nothing of one never reached."""
    here = {area: pattern.transitions["start"][area] for area in AREAS}
    visits = dict.fromkeys(AREAS, 0.0)
    for _ in range(STEPS):
        visits = {area: visits[area] + here[area] for area in AREAS}
        here = {to: sum(here[at] * pattern.transitions[at][to] for at in AREAS) for to in AREAS}
    return visits
