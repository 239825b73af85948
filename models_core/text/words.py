"""Splits text into words."""

import unicodedata
from functools import lru_cache

import regex

# Unlike `re`, these classes keep the vowel signs of Indic scripts inside their words.
_WORD = regex.compile(r"\p{Han}+|[[\p{L}\p{N}]--\p{Han}][[\p{L}\p{M}\p{N}]--\p{Han}]*", regex.V1)
_HAN = regex.compile(r"\p{Han}")
# Optional in writing: Arabic vowel marks and stretching, soft hyphens, joiners.
_OPTIONAL = regex.compile(r"[\u064b-\u065f\u0670\u0640\u00ad\u200c\u200d]")
_LONGEST_CACHED = 40
_FOLD_ASCII = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256)).lower()


def tokenize(text: str) -> list[str]:
    """The words in order, in lower case. Chinese is split with a dictionary."""
    text = text.encode(errors="replace").translate(_FOLD_ASCII).decode()
    if text.isascii():
        return text.split()
    words: list[str] = []
    # Most stretches between spaces have been seen before, and a look-up beats a pattern.
    for stretch in text.split():
        words += _known_words(stretch) if len(stretch) <= _LONGEST_CACHED else _words(stretch)
    return words


def _words(stretch: str) -> tuple[str, ...]:
    plain = _OPTIONAL.sub("", unicodedata.normalize("NFKC", stretch).lower())
    words: list[str] = []
    for run in _WORD.findall(plain):
        if _HAN.match(run):
            import rjieba  # Its dictionary is large, and most sites never need it.

            words += rjieba.cut(run)
        else:
            words.append(run)
    return tuple(words)


_known_words = lru_cache(maxsize=1 << 16)(_words)
