"""The phrases that may stand for a page: its title, parts of that, and the texts of links to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from models_core.links.codes import Codes, Hashes, find, phrase_hashes, whole_hashes
from models_core.links.pages import Rows

if TYPE_CHECKING:
    from models_core.links.profiles import Lexicon, Profiles
    from models_core.links.texts import Text

Entries = NDArray[np.void]

ENTRY = np.dtype(
    [
        ("hash", "<u8"),
        ("key", "<i8"),
        ("is_title", "<f4"),
        ("coverage", "<f4"),  # How much of the title it is, by the rarity of the words.
        ("links", "<f4"),  # With this text, to this page.
        ("pages", "<f4"),  # That hold the phrase.
    ]
)
LONGEST_PART = 4
# A name that many headlines share stands for the newest of them.
MOST_PAGES_PER_PART = 12
_SIEVE_BITS = 22


class Matches(NamedTuple):
    """For each entry whose phrase a text holds."""

    entries: Entries
    starts: Rows
    """The first word of its first mention."""
    lengths: Rows
    mentions: Rows

    def joined(self, other: "Matches") -> "Matches":
        columns: list[Any] = list(map(np.concatenate, zip(self, other, strict=True)))
        return Matches(*columns)

    def take(self, rows: NDArray[Any]) -> "Matches":
        return Matches(*(column[rows] for column in self))


class Proposal(NamedTuple):
    key: int
    start: int
    end: int
    """As places among the text's codes."""
    score: float


@dataclass(frozen=True)
class Phrases:
    entries: Entries
    """One for each phrase and page, ascending by hash."""

    @classmethod
    def of(cls, *parts: Entries) -> Self:
        entries = np.concatenate(parts)
        entries = entries[np.lexsort((-entries["key"], entries["hash"]))]
        is_first = np.ones(len(entries), bool)
        is_first[1:] = (np.diff(entries["hash"]) != 0) | (np.diff(entries["key"]) != 0)
        starts, merged = np.flatnonzero(is_first), entries[is_first]
        merged["links"] = np.add.reduceat(entries["links"], starts)
        for name in ("is_title", "coverage", "pages"):
            merged[name] = np.maximum.reduceat(entries[name], starts)
        newer = np.arange(len(merged)) - np.searchsorted(merged["hash"], merged["hash"])
        return cls(
            merged[(newer < MOST_PAGES_PER_PART) | (merged["is_title"] + merged["links"] > 0)]
        )

    def match(self, codes: Codes) -> Matches:
        found, starts, lengths = self._mentions(codes)
        found, first, mentions = np.unique(found, return_index=True, return_counts=True)
        _, begins, sizes = self._index
        each = np.repeat(np.arange(len(found)), sizes[found])
        rows = begins[found[each]] + np.arange(len(each)) - np.searchsorted(each, each)
        return Matches(
            self.entries[rows], starts[first[each]], lengths[first[each]], mentions[each]
        )

    def count_pages(self, texts: Sequence["Text"]) -> None:
        hashes, _, sizes = self._index
        pages = np.zeros(len(hashes))
        for text in texts:
            pages[self._mentions(text.codes)[0]] += 1
        self.entries["pages"] = np.repeat(pages, sizes)

    def pages_with(self, hashes: Hashes) -> NDArray[np.float32]:
        """0 for an unknown phrase."""
        known, begins, _ = self._index
        return np.append(self.entries["pages"][begins], np.float32(0))[find(known, hashes)]

    def _mentions(self, codes: Codes) -> tuple[Rows, Rows, Rows]:
        """Of each mention: its phrase among the distinct ones, its start, and its length."""
        parts = [(np.empty(0, np.uint64), np.empty(0, np.intp), np.empty(0, np.intp))]
        for length, hashes in phrase_hashes(codes):
            (starts,) = self._sieve[_slots(hashes)].nonzero()
            parts.append((hashes[starts], starts, np.full(len(starts), length)))
        hashes, starts, lengths = map(np.concatenate, zip(*parts, strict=True))
        found = find(self._index[0], hashes)
        return found[found >= 0], starts[found >= 0], lengths[found >= 0]

    @cached_property
    def _index(self) -> Any:
        return np.unique(self.entries["hash"], return_index=True, return_counts=True)

    @cached_property
    def _sieve(self) -> NDArray[np.bool_]:
        """Rules out nearly all phrases of a text without a search."""
        sieve = np.zeros(1 << _SIEVE_BITS, bool)
        sieve[_slots(self.entries["hash"])] = True
        return sieve


def whole_titles(keys: Any, titles: Codes) -> Entries:
    return _entries(whole_hashes(titles), keys, is_title=1, coverage=1)


def title_parts(profiles: "Profiles", lexicon: "Lexicon") -> Entries:
    """Runs of a title's words that start and end with a content word. Headlines are never quoted
    whole, but the names in them are."""
    titles = profiles["title"]
    rarity = lexicon.rarity_of(titles)
    before = np.pad(rarity.cumsum(axis=1), ((0, 0), (1, 0)))
    parts = [whole_titles(profiles["key"], titles)]
    for length, hashes in phrase_hashes(titles, LONGEST_PART):
        rows, starts = np.nonzero(rarity[:, : hashes.shape[1]] * rarity[:, length - 1 :])
        coverage = (before[rows, starts + length] - before[rows, starts]) / before[rows, -1]
        parts.append(_entries(hashes[rows, starts], profiles["key"][rows], coverage=coverage))
    return np.concatenate(parts)


def link_texts(texts: Sequence["Text"]) -> Entries:
    keys = np.array([p if isinstance(p, int) else 0 for text in texts for p in text.places], int)
    anchors = np.concatenate([text.anchors for text in texts])
    return _entries(whole_hashes(anchors[keys > 0]), keys[keys > 0], links=1)


def choose(matches: Matches, scores: NDArray[Any], limit: int) -> list[Proposal]:
    """The best matches with a score above 0 that share no word and no page, best first."""
    chosen: dict[int, Proposal] = {}
    taken: set[int] = set()
    order = np.lexsort((matches.starts, -scores))[: np.count_nonzero(scores > 0)]
    columns = matches.entries["key"], matches.starts, matches.starts + matches.lengths, scores
    for proposal in map(Proposal, *(column[order].tolist() for column in columns)):
        words = range(proposal.start, proposal.end)
        if len(chosen) < limit and proposal.key not in chosen and taken.isdisjoint(words):
            chosen[proposal.key] = proposal
            taken.update(words)
    return list(chosen.values())


def match_titles(
    titles: Phrases, codes: Codes, barred: Sequence[int], limit: int
) -> list[Proposal]:
    """Plain matching of whole titles, the longest first. It needs no training."""
    matches = titles.match(codes)
    is_allowed = ~np.isin(matches.entries["key"], barred)
    return choose(matches, is_allowed * matches.lengths / (matches.lengths + 3), limit)


def _entries(hashes: Hashes, keys: Any, **fields: Any) -> Entries:
    entries = np.zeros(len(hashes), ENTRY)
    for name, values in (fields | {"hash": hashes, "key": keys}).items():
        entries[name] = values
    return entries[hashes != 0]


def _slots(hashes: Hashes) -> NDArray[np.int64]:
    return (hashes >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)
