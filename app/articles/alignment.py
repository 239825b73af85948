"""Matches the paragraphs of two versions of a text, by order and similarity."""

from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

MIN_SHARED_WORDS = 0.5
# Where only hashes are known, an edit may change a paragraph's length by this share.
MAX_LENGTH_CHANGE = 0.2
# Stretches of changed paragraphs with more pairs than this are a rewrite.
MAX_PAIRS = 2500


class Outline(NamedTuple):
    hashes: Sequence[int]
    letters: Sequence[int]


def match_paragraphs(old: Outline, new: Outline, texts: Mapping[int, str]) -> list[int]:
    """For each paragraph of `old` its index in `new`, or -1. `texts` has the known ones by hash."""
    if old.hashes == new.hashes:
        return list(range(len(new.hashes)))
    positions = [-1] * len(old.hashes)
    steps = SequenceMatcher(None, old.hashes, new.hashes).get_opcodes()
    for step, start, end, new_start, new_end in steps:
        if step == "equal":
            positions[start:end] = range(new_start, new_end)

    taken = set(positions)
    free = {value: index for index, value in enumerate(new.hashes) if index not in taken}
    for index, value in enumerate(old.hashes):
        if positions[index] < 0:  # It may have been moved.
            positions[index] = free.pop(value, -1)
    taken = set(positions)
    is_related = taken != {-1}

    def similarity(one: int, other: int) -> float:
        first, second = texts.get(old.hashes[one]), texts.get(new.hashes[other])
        if first and second:
            return _shared_words(first, second)
        return _like_length(old.letters[one], new.letters[other]) if is_related else 0

    for step, start, end, new_start, new_end in steps:
        if step == "replace":
            left = [index for index in range(start, end) if positions[index] < 0]
            right = [index for index in range(new_start, new_end) if index not in taken]
            for one, other in _best_pairs(left, right, similarity):
                positions[one] = other
    return positions


def match_translation(old: Outline, new: Outline) -> list[int]:
    """A translation changes every hash and length, and keeps only the order."""
    if len(old.hashes) == len(new.hashes):
        return list(range(len(new.hashes)))
    return match_paragraphs(old, new, {})


def _shared_words(first: str, second: str) -> float:
    # Runs of four characters, so that scripts without spaces need no word list.
    one, other = ({text[at : at + 4] for at in range(len(text))} for text in (first, second))
    share = 2 * len(one & other) / (len(one) + len(other))
    return share if share >= MIN_SHARED_WORDS else 0


def _like_length(first: int, second: int) -> float:
    change = abs(first - second) / max(first, second, 10)
    return 1 - change if change <= MAX_LENGTH_CHANGE else 0


def _best_pairs(
    left: list[int], right: list[int], similarity: Callable[[int, int], float]
) -> tuple[tuple[int, int], ...]:
    """The pairs, in order on both sides, whose similarities have the greatest sum."""
    if len(left) * len(right) > MAX_PAIRS:
        pairs = zip(left, right, strict=True) if len(left) == len(right) else ()
        return tuple(pair for pair in pairs if similarity(*pair))
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0, ())] * (len(right) + 1)
    for one in left:
        row = best[:1]
        for column, other in enumerate(right):
            options = [row[column], best[column + 1]]
            if gain := similarity(one, other):
                total, chosen = best[column]
                options.append((total + gain, (*chosen, (one, other))))
            row.append(max(options, key=lambda option: option[0]))
        best = row
    return best[-1][1]
