"""Plain names for reading patterns."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from models_core.reading.areas import Area


def name_of(sequence: Sequence[int]) -> str:
    if not sequence:
        return "Leaves at once"
    text = [area for area in sequence if area != Area.COMMENT]
    goes_back = any(later < earlier for earlier, later in pairwise(sequence))
    if Area.COMMENT in sequence:
        reads = Area.MIDDLE in text and Area.BOTTOM in text
        return "Reads through to the comments" if reads else "Jumps to the comments"
    if Area.BOTTOM in text:
        if Area.MIDDLE not in text:
            return "Skips to the end"
        return "Reads to the end and looks back" if goes_back else "Reads to the end"
    if Area.MIDDLE in text:
        return "Reads half and goes back up" if goes_back else "Leaves halfway"
    return "Leaves from the top"


def pattern_names(shares: Sequence[Counter[str]]) -> list[str]:
    """From each pattern's views by `name_of`. A name that is taken gains the runner-up."""
    names: list[str] = []
    for ways in shares:
        first, *others = [name for name, _ in ways.most_common(2)]
        choices = [first, *(f"{first}, or {other.lower()}" for other in others)]
        free = [name for name in choices if name not in names]
        names.append(free[0] if free else f"{first} (pattern {len(names) + 1})")
    return names
