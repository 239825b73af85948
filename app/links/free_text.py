"""The parts of a draft that a link may go into, and where their words stand in what was sent."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate
from typing import Any

import numpy as np
import regex

from app.articles.markup import SKIPPED
from models_core.links.codes import BREAK, encode
from models_core.text.words import tokenize

Span = tuple[int, int]

# `head` need not be closed, and of what it holds only `title` has text.
CLOSED_TO_LINKS = SKIPPED - {"head"} | {"title", "code", "pre", *(f"h{n}" for n in range(1, 7))}
# The end of a sentence but not of "St."; an address; a link in Markdown.
_BARRIER = (
    r"[.!?:](?<=[^\W\d_A-Z]{3}.)\s|[。！？；，]"
    r"|https?://\S+|www\.\S+|@\S+|\[[^\[\]]*\]\([^()\s]*\)"
)
_BARRIERS = {True: re.compile(_BARRIER), False: re.compile(rf"{_BARRIER}|[\r\n]")}
# No word begins or ends inside one of these.
_UNIT = r"[a-zA-Z0-9]+(?!\p{M})|(?!\s)\X"
_UNITS = {True: regex.compile(rf"&#?\w{{1,32}};|{_UNIT}"), False: regex.compile(_UNIT)}


class FreeText:
    def __init__(self, sent: str, *, is_html: bool) -> None:
        self._sent, self._units = sent, _UNITS[is_html]
        self._decode = unescape if is_html else str
        stretches = _TextFinder(sent).stretches if is_html else [(0, len(sent))]
        self._passages = [
            part for span in stretches for part in _cut(sent, span, _BARRIERS[is_html])
        ]
        self.codes = encode(self._decode(sent[start:end]) for start, end in self._passages)
        self._first_words = [0, *(np.flatnonzero(self.codes == BREAK) + 1).tolist()]
        self._measured: dict[int, tuple[list[int], list[Span], list[int]]] = {}

    def locate(self, first: int, end: int) -> Span | None:
        """Where the words `codes[first:end]` are. None if they share a sign with another word."""
        passage = bisect_right(self._first_words, first) - 1
        if passage not in self._measured:
            self._measured[passage] = self._measure(*self._passages[passage])
        before_word, units, before_unit = self._measured[passage]
        letters = [before_word[word - self._first_words[passage]] for word in (first, end)]
        opening = bisect_right(before_unit, letters[0]) - 1
        closing = bisect_left(before_unit, letters[1])
        if before_word[-1] != before_unit[-1] or letters != [
            before_unit[opening],
            before_unit[closing],
        ]:
            return None
        return units[opening][0], units[closing - 1][1]

    def _measure(self, start: int, end: int) -> tuple[list[int], list[Span], list[int]]:
        """Words are normalised, so they and the sent text are lined up by counting letters."""
        words = tokenize(self._decode(self._sent[start:end]))
        units = list(self._units.finditer(self._sent, start, end))
        letters = (len("".join(tokenize(self._decode(unit[0])))) for unit in units)
        spans = [unit.span() for unit in units]
        return [0, *accumulate(map(len, words))], spans, [0, *accumulate(letters)]


def _cut(sent: str, span: Span, barriers: re.Pattern[str]) -> Iterator[Span]:
    start, end = span
    for barrier in barriers.finditer(sent, start, end):
        yield start, barrier.start()
        start = barrier.end()
    yield start, end


class _TextFinder(HTMLParser):
    """lxml cannot say where in the source a text stood."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.stretches: list[Span] = []
        # The parser refuses unknown `<![` sections, and holds back text until a tag follows it.
        self._html = html.replace("<![", "<!x") + "<br>"
        self._lines = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
        self._in_link = False
        self._closed_depth = 0
        self.feed(self._html)

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self._in_link |= tag == "a"
        self._closed_depth += tag in CLOSED_TO_LINKS

    def handle_endtag(self, tag: str) -> None:
        self._in_link &= tag != "a"
        self._closed_depth = max(self._closed_depth - (tag in CLOSED_TO_LINKS), 0)

    def handle_data(self, data: str) -> None:
        line, column = self.getpos()
        start = self._lines[line - 1] + column
        if not (self._in_link or self._closed_depth):
            self.stretches.append((start, self._html.index("<", start)))
