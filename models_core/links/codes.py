"""Words and phrases as numbers that need no vocabulary, so that new names have them too."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from models_core.links.pages import Rows
from models_core.text.words import tokenize

Codes = NDArray[np.uint32]
Hashes = NDArray[np.uint64]

BREAK = 0
"""The code of the empty word, which no phrase holds."""
LONGEST_PHRASE = 16
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def codes_of(words: Sequence[str]) -> Codes:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint32, len(words))


def encode(passages: Iterable[str]) -> Codes:
    """The words of each passage, and then a BREAK."""
    words: list[str] = []
    for passage in passages:
        words += tokenize(passage)
        words.append("")
    return codes_of(words)


def padded(rows: Iterable[Sequence[str]], width: int = LONGEST_PHRASE) -> Codes:
    """A row of codes for each list of words, cut or filled with BREAKs."""
    words = [word for row in rows for word in (*row[:width], *[""] * (width - len(row)))]
    return codes_of(words).reshape(-1, width)


def phrase_hashes(codes: Codes, longest: int = LONGEST_PHRASE) -> Iterator[tuple[int, Hashes]]:
    """For each length, the hash of the phrase that starts at each place along the last axis."""
    hashes = np.zeros(codes.shape, np.uint64)
    for length in range(1, min(longest, codes.shape[-1]) + 1):
        last_words = codes[..., length - 1 :]
        hashes = (hashes[..., : last_words.shape[-1]] + last_words) * _MULTIPLIER
        # A phrase that opens with a BREAK would otherwise pass for the rest of it.
        hashes += np.uint64(length)
        yield length, hashes


def whole_hashes(rows: Codes) -> Hashes:
    """Of each padded row as one phrase; 0 for an empty row."""
    lengths = np.count_nonzero(rows, axis=1)
    whole = np.zeros(len(rows), np.uint64)
    for length, hashes in phrase_hashes(rows, lengths.max(initial=0)):
        whole = np.where(lengths == length, hashes[:, 0], whole)
    return whole


def find(ascending: NDArray[Any], wanted: NDArray[Any]) -> Rows:
    """The position of each wanted value, or -1."""
    if not len(ascending):
        return np.full(wanted.shape, -1)
    places = np.minimum(np.searchsorted(ascending, wanted), len(ascending) - 1)
    return np.where(ascending[places] == wanted, places, -1)
