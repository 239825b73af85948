"""Filters and adds up unpacked chunks, several times quicker than SQL over their Parquet."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from math import prod
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.reports.cache import Chunk
from app.reports.engine import Result, Statement
from app.reports.facts import Standing, marked
from app.reports.layouts import CELLS, LEVEL_MEASURES, LEVEL_SUMS
from app.reports.selection import Selection
from app.reports.unpacked import (
    AMOUNTS,
    CODED,
    FLAGS,
    MATRICES,
    Unpacked,
    contents_of,
    unpacked_files,
)
from models_core.reading import _sums

AGE = "age_in_hours"
HOURS = 24
# Every combination of the groupings' values gets a row of sums, whether or not it has views.
MOST_GROUPS = 500_000
MOST_THREADS = min(os.cpu_count() or 1, 4)
ROWS_A_THREAD = 2_000_000
# In the order in which the kernels add them.
_COUNTS = ("page_views", "paywalled_views", "views", *FLAGS, "unused")
_PER_CELL = 4
_MEASURED = [*MATRICES["amounts"], *MATRICES["regions"]]
_MEASURES = [(_MEASURED.index(m.column), m.scale, m.is_share) for m in LEVEL_MEASURES.values()]


@dataclass(frozen=True)
class Chosen:
    """The rows of one chunk that pass the filters."""

    number: int
    facts: Unpacked
    rows: NDArray[np.int32]
    hours: NDArray[np.int32] | None
    """Since each row's article began, in a selection of first 24 hours."""


class Scan:
    """Of whole chunks. A thread has one mapped into memory at a time."""

    def __init__(self, made: Statement, chunks: list[Chunk], selection: Selection) -> None:
        self._paths, self._selection = unpacked_files(made, chunks), selection
        self._values = [contents_of(path).values for path in self._paths]
        self._passing, self._starts_ms = self._filters(), self._article_starts()
        self._threads = min(MOST_THREADS, 1 + sum(c.row_count for c in chunks) // ROWS_A_THREAD)

    def __iter__(self) -> Iterator[Chosen]:
        return self._chosen(range(len(self._paths)))

    def in_parts(self, work: Callable[[Iterator[Chosen]], Result]) -> list[Result]:
        """The chunks dealt out to threads."""
        numbers, threads = range(len(self._paths)), self._threads
        with ThreadPoolExecutor(threads) as pool:
            others = pool.map(work, [self._chosen(numbers[n::threads]) for n in range(1, threads)])
            return [work(self._chosen(numbers[::threads])), *others]

    def _chosen(self, numbers: range) -> Iterator[Chosen]:
        for number in numbers:
            if not all(allowed[number].any() for allowed in self._passing.values()):
                continue
            facts, hours = Unpacked(self._paths[number]), None
            rows = np.arange(facts.row_count, dtype=np.int32)
            for name, allowed in self._passing.items():
                rows = rows[: _sums.keep(rows, facts[name], allowed[number])]
            if self._starts_ms:
                hours, starts_ms = np.empty_like(rows), self._starts_ms[number]
                kept = _sums.keep_early(
                    rows, hours, facts["started_ms"], facts["article"], starts_ms, HOURS
                )
                rows, hours = rows[:kept], hours[:kept]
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
        names, add = _adder(self._selection, sums, per_cell)

        def add_part(part: Iterator[Chosen]) -> NDArray[np.float64]:
            totals = np.zeros((prod(shape), len(names)))
            for chosen in part:
                facts, rows = chosen.facts, chosen.rows
                groups = chosen.hours if AGE in by else np.zeros(len(rows), np.int32)
                assert groups is not None
                for name, of_chunks in steps.items():
                    _sums.add_steps(groups, rows, facts[name], of_chunks[chosen.number])
                add(facts, totals, groups, rows)
            return totals

        totals = reduce(iadd, self.in_parts(add_part))
        found = np.flatnonzero(totals[:, 0])
        places = np.unravel_index(found, shape) if shape else ()
        return {
            **{f"key_{name}": keys[name].take(at) for name, at in zip(keys, places, strict=True)},
            **dict(zip(names, totals[found].T, strict=True)),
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

    def _article_starts(self) -> list[NDArray[np.int64]]:
        """For each chunk, by the article's code."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if (starts_ms := self._selection.starts_ms) is None:
            return []
        places = pc.index_in(self._joined("article"), pa.array(self._selection.articles))
        return self._split("article", pa.array(starts_ms).take(places).fill_null(0).to_numpy())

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


def _adder(
    selection: Selection, sums: Collection[str], per_cell: Mapping[str, NDArray[Any]]
) -> tuple[list[str], Callable[..., None]]:
    """The cheapest kernel that gives these sums, and the names of all that it gives."""
    outcomes = np.arange(256)
    standing = outcomes >> len(FLAGS)
    is_rated = standing <= selection.last_rated_standing
    flags = (is_rated * (outcomes >> bit & 1) for bit in range(len(FLAGS)))
    counts = np.column_stack(
        [np.ones(256), standing == Standing.PAYWALLED, is_rated, *flags, np.zeros(256)]
    )
    if _has_moments(sums):
        return [*_COUNTS, *LEVEL_SUMS], lambda facts, totals, groups, rows: _sums.add_moments(
            totals,
            groups,
            rows,
            facts["outcome"],
            counts,
            facts["amounts"],
            facts["regions"],
            _MEASURES,
        )
    if not per_cell and set(sums) <= set(_COUNTS):
        return [*_COUNTS], lambda facts, totals, groups, rows: _sums.add_counts(
            totals, groups, rows, facts["outcome"], counts
        )
    by_cell = np.zeros((prod(CELLS), _PER_CELL))
    by_cell.T[: len(per_cell)] = list(per_cell.values()) or 0
    unused = ["unused"] * (_PER_CELL - len(per_cell))
    return [
        *_COUNTS,
        *AMOUNTS,
        *per_cell,
        *unused,
    ], lambda facts, totals, groups, rows: _sums.add_views(
        totals, groups, rows, facts["outcome"], counts, facts["amounts"], facts["cell"], by_cell
    )
