"""Sums over a selection of views, by any grouping, from the smallest layout that holds them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.base.database import Connection
from app.collect.readers import Device
from app.pageviews.sources import Source
from app.pageviews.views import Kind
from app.reports.cache import Chunk
from app.reports.engine import Statement, over_chunks
from app.reports.facts import LENGTH_EDGES, Standing
from app.reports.layouts import FACTS, ONWARD_SUMS, Form, smallest_layout
from app.reports.onward import after_whole, with_onward
from app.reports.selection import Selection

Floats = NDArray[np.float64]

CELL_COLUMNS = ("kind", "length", "device", "source")
CELLS = (len(Kind), len(LENGTH_EDGES) + 1, len(Device), len(Source))
"""A cell is one kind and length of page, read on one device from one source."""

_CELL = f"((kind::SMALLINT * {CELLS[1]} + length) * {CELLS[2]} + device) * {CELLS[3]} + source"
# Groupings that are no column: their SQL, and the columns that it reads.
_DERIVED = {
    "cell": (_CELL, CELL_COLUMNS),
    "age_in_hours": ("greatest(started_ms - start_ms, 0) // 3600000", ("started_ms",)),
    "dwell": ("dwell_ms", ("dwell_ms",)),
}


@dataclass(frozen=True)
class Sums:
    """Columns with a row per group.

    `page_views` counts every view and `paywalled_views` those behind a paywall. All other sums are
    over the views that enter rates: those of articles, paywalled only if the query asks for them.
    """

    keys: dict[str, NDArray[Any]]
    values: dict[str, Floats]

    def __getitem__(self, name: str) -> Floats:
        return self.values[name]

    def __len__(self) -> int:
        return len(self["page_views"])

    def row(self, index: int) -> dict[str, float]:
        return {name: float(column[index]) for name, column in self.values.items()}

    def rows(self) -> list[dict[str, float]]:
        columns = (column.tolist() for column in self.values.values())
        return [dict(zip(self.values, row, strict=True)) for row in zip(*columns, strict=True)]

    def total(self) -> dict[str, float]:
        return {name: float(column.sum()) for name, column in self.values.items()}

    def regrouped(self, groups: Any, count: int, rows: Any = slice(None)) -> "Sums":
        """Each of `rows`, which may repeat, added to its one of `count` groups."""
        numbers = np.asarray(groups, np.intp)
        return Sums(
            {},
            {
                name: np.bincount(numbers, column[rows], count).astype(float)
                for name, column in self.values.items()
            },
        )


def add_up(
    conn: Connection,
    selection: Selection,
    by: Sequence[str],
    sums: Collection[str],
    per_cell: Mapping[str, Floats] | None = None,
) -> Sums:
    """`sums` are names in `SUMS`. Each of `per_cell` adds up a value of the view's cell."""
    per_cell = per_cell or {}
    sums = list(dict.fromkeys(["views", *sums]))
    keys = {name: _DERIVED.get(name, (name, (name,))) for name in by}
    columns = {column for _, read in keys.values() for column in read}
    layout = smallest_layout({*columns, *selection.columns, *(per_cell and CELL_COLUMNS)}, sums)
    names = [*sums, *per_cell]
    rated = f"(standing <= {selection.last_rated_standing})::DOUBLE"
    outputs = {
        "page_views": "sum(sum_views)",
        "paywalled_views": f"sum(sum_views) FILTER (standing = {Standing.PAYWALLED})",
        **{name: f"sum(sum_{name} * {rated})" for name in names},
    }

    def ask(made: Statement, chunks: list[Chunk]) -> dict[str, Any]:
        chosen = selection.on_facts(made)
        if per_cell:
            cells = {"cell": np.arange(np.prod(CELLS), dtype=np.int16), **per_cell}
            chosen = f"JOIN {made.table(cells)} ON cell = {_CELL} {chosen}"
        parts = []
        for table, form in _tables(made, chunks, layout, bool(ONWARD_SUMS & set(sums))):
            grouping = [f"{form.column(sql)} AS key_{name}" for name, (sql, _) in keys.items()]
            added = [f"{form.sum_of(name)} AS sum_{name}" for name in names]
            listed = ", ".join([*grouping, "standing", *added])
            parts.append(f"SELECT {listed} FROM {table} {chosen} GROUP BY ALL")
        totals = [f"coalesce({sql}, 0) AS {name}" for name, sql in outputs.items()]
        return made.run(
            f"""SELECT {", ".join([*(f"key_{name}" for name in keys), *totals])}
                FROM ({" UNION ALL ".join(parts)}) GROUP BY ALL HAVING sum(sum_views) > 0"""
        ).fetchnumpy()

    found = over_chunks(conn, selection.site.id, selection.first, selection.last, ask) or {}
    return Sums(
        {name: found.get(f"key_{name}", np.zeros(0, np.int64)) for name in keys},
        {name: found.get(name, np.zeros(0)) for name in outputs},
    )


def _tables(
    made: Statement, chunks: list[Chunk], layout: str, needs_onward: bool
) -> list[tuple[str, Form]]:
    """Tables whose rows add up to those of the chunks."""
    summarised: list[Chunk] = []
    netted: list[Chunk] = []
    loose: list[Chunk] = []
    for chunk in chunks:
        if layout != FACTS and chunk.has_summaries and (chunk.is_whole or not needs_onward):
            summarised.append(chunk)
        else:
            (netted if chunk.is_whole else loose).append(chunk)
    tables = []
    if summarised:
        tables.append((made.read(summarised, layout), Form.SUMMARY))
    if netted:
        tables.append((made.read(netted), Form.NETTED))
    if loose:
        facts = made.read_mixed(loose)
        if needs_onward:
            overtaken = [chunk for chunk in chunks if chunk.is_whole and not chunk.is_settled]
            facts = after_whole(made.read(overtaken), facts) if overtaken else with_onward(facts)
        tables.append((facts, Form.WEIGHTED))
    return tables
