"""Filters and adds up unpacked chunks, several times quicker than SQL over their Parquet."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.reports.cache import Chunk
from app.reports.engine import Statement
from app.reports.facts import Standing, marked
from app.reports.layouts import CELLS, LEVEL_SUMS
from app.reports.selection import DAY_MS, Selection
from app.reports.unpacked import AMOUNTS, CODED, FLAGS, Unpacked, contents_of, unpacked_files
from models_core.reading import _sums

AGE = "age_in_hours"
HOURS = 24
# Every combination of the groupings' values gets a row of sums, whether or not it has views.
MOST_GROUPS = 500_000
# In the order in which the kernels add them.
_COUNTS = ("page_views", "paywalled_views", "views", *FLAGS, "unused")
_PER_CELL = 4


@dataclass(frozen=True)
class Chosen:
    """The rows of one chunk that pass the filters."""

    number: int
    facts: Unpacked
    rows: NDArray[np.int32]
    hours: NDArray[np.int32] | None
    """Since each row's article began, in a selection of first 24 hours."""


class Scan:
    """Of whole chunks. One is mapped into memory at a time."""

    def __init__(self, made: Statement, chunks: list[Chunk], selection: Selection) -> None:
        self._paths, self._selection = unpacked_files(made, chunks), selection
        self._values = [contents_of(path).values for path in self._paths]

    def __iter__(self) -> Iterator[Chosen]:
        filters, starts_ms = self._filters(), self._starts_ms()
        for number, path in enumerate(self._paths):
            if not all(allowed[number].any() for allowed in filters.values()):
                continue
            facts, hours = Unpacked(path), None
            rows = np.arange(facts.row_count, dtype=np.int32)
            for name, allowed in filters.items():
                rows = rows[: _sums.keep(rows, facts[name], allowed[number])]
            if starts_ms:
                ages = facts["started_ms"][rows] - starts_ms[number][facts["article"][rows]]
                rows, ages = rows[ages < DAY_MS], ages[ages < DAY_MS]
                hours = (np.maximum(ages, 0) // (DAY_MS // HOURS)).astype(np.int32)
            yield Chosen(number, facts, rows, hours)

    def add_up(
        self, by: Sequence[str], sums: Collection[str], per_cell: Mapping[str, NDArray[Any]]
    ) -> dict[str, Any] | None:
        """The keys and sums of the groups that have views; None if there could be too many."""
        import pyarrow as pa

        coded = {name: self._joined(name).dictionary_encode("encode") for name in by if name != AGE}
        keys = {name: column.dictionary for name, column in coded.items()}
        keys |= {AGE: pa.array(range(HOURS))} if AGE in by else {}
        shape = [len(values) for values in keys.values()]
        if prod(shape) > MOST_GROUPS:
            return None
        steps = {
            name: self._split(name, column.indices.to_numpy() * prod(shape[axis + 1 :]))
            for axis, (name, column) in enumerate(coded.items())
        }
        by_outcome, by_cell = self._by_outcome(), np.zeros((prod(CELLS), _PER_CELL))
        by_cell.T[: len(per_cell)] = list(per_cell.values()) or 0
        has_moments = _has_moments(sums)
        names = [*_COUNTS, *(LEVEL_SUMS if has_moments else [*AMOUNTS, *per_cell])]
        totals = np.zeros((prod(shape), len(names) + _PER_CELL - len(per_cell)))
        for chosen in self:
            facts, rows = chosen.facts, chosen.rows
            groups = chosen.hours if AGE in by else np.zeros(len(rows), np.int32)
            assert groups is not None
            for name, of_chunks in steps.items():
                _sums.add_steps(groups, rows, facts[name], of_chunks[chosen.number])
            common = (totals, groups, rows, facts["outcome"], by_outcome, facts["amounts"])
            if has_moments:
                _sums.add_moments(*common, facts["regions"])
            else:
                _sums.add_views(*common, facts["cell"], by_cell)
        found = np.flatnonzero(totals[:, 0])
        places = np.unravel_index(found, shape) if shape else ()
        return {
            **{f"key_{name}": keys[name].take(at) for name, at in zip(keys, places, strict=True)},
            **dict(zip(names, totals[found].T, strict=False)),
        }

    def _filters(self) -> dict[str, list[NDArray[np.uint8]]]:
        """For each filtered column and each chunk, which of its codes pass."""
        import pyarrow as pa
        import pyarrow.compute as pc

        selection, passing = self._selection, {}
        if selection.articles is not None:
            passing["article"] = np.isin(self._joined("article").to_numpy(), selection.articles)
        for name, choices in selection.choices().items():
            values = self._joined(name)
            passing[name] = pc.is_in(values, pa.array(choices, values.type))
        if segments := selection.query.segment:
            values = self._joined("segments").fill_null("")
            tests = [pc.match_substring(values, marked([segment])) for segment in segments]
            passing["segments"] = np.any(tests, axis=0)
        return {
            name: self._split(name, np.asarray(passes).view(np.uint8))
            for name, passes in passing.items()
        }

    def _starts_ms(self) -> list[NDArray[np.int64]]:
        """For each chunk, by the article's code."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if (starts_ms := self._selection.starts_ms) is None:
            return []
        places = pc.index_in(self._joined("article"), pa.array(self._selection.articles))
        return self._split("article", pa.array(starts_ms).take(places).fill_null(0).to_numpy())

    def _by_outcome(self) -> NDArray[np.float64]:
        """What a view adds to each of `_COUNTS`."""
        outcomes = np.arange(256)
        standing = outcomes >> len(FLAGS)
        is_rated = standing <= self._selection.last_rated_standing
        flags = (is_rated * (outcomes >> bit & 1) for bit in range(len(FLAGS)))
        return np.column_stack(
            [np.ones(256), standing == Standing.PAYWALLED, is_rated, *flags, np.zeros(256)]
        )

    def _joined(self, name: str) -> Any:
        import pyarrow as pa

        return pa.concat_arrays([values[name] for values in self._values])

    def _split(self, name: str, joined: NDArray[Any]) -> list[NDArray[Any]]:
        ends = accumulate((len(values[name]) for values in self._values), initial=0)
        return [joined[start:end] for start, end in pairwise(ends)]


def can_scan(by: Sequence[str], sums: Collection[str]) -> bool:
    held = {*_COUNTS, *(LEVEL_SUMS if _has_moments(sums) else AMOUNTS)}
    return set(by) <= {*CODED, AGE} and set(sums) <= held


def _has_moments(sums: Collection[str]) -> bool:
    return not LEVEL_SUMS.keys().isdisjoint(sums)
