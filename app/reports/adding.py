"""Sums over a selection of views, by any grouping, from wherever they are quickest to get."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.base.database import Connection
from app.reports.cache import Chunk
from app.reports.engine import Statement, over_chunks
from app.reports.facts import Standing
from app.reports.layouts import CELL, CELL_COLUMNS, CELLS, FACTS, ONWARD_SUMS, Form, smallest_layout
from app.reports.onward import after_whole, with_onward
from app.reports.scanning import Scan, can_scan
from app.reports.selection import Selection

Floats = NDArray[np.float64]

# Groupings that are no column: their SQL, and the columns that it reads.
_DERIVED = {
    "cell": (CELL, CELL_COLUMNS),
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

    key_names = [f"key_{name}" for name in keys]

    def in_sql(made: Statement, tables: list[tuple[str, Form]]) -> str:
        chosen = selection.on_facts(made)
        if per_cell:
            cells = {"cell": np.arange(np.prod(CELLS), dtype=np.int16), **per_cell}
            chosen = f"JOIN {made.table(cells)} ON cell = {CELL} {chosen}"
        parts = []
        for table, form in tables:
            grouping = [f"{form.column(sql)} AS key_{name}" for name, (sql, _) in keys.items()]
            added = [f"{form.sum_of(name)} AS sum_{name}" for name in names]
            listed = ", ".join([*grouping, "standing", *added])
            parts.append(f"SELECT {listed} FROM {table} {chosen} GROUP BY ALL")
        totals = [f"coalesce({sql}, 0) AS {name}" for name, sql in outputs.items()]
        return f"""SELECT {", ".join([*key_names, *totals])}
                   FROM ({" UNION ALL ".join(parts)}) GROUP BY ALL"""

    def ask(made: Statement, chunks: list[Chunk]) -> dict[str, Any]:
        needs_onward = bool(ONWARD_SUMS & set(sums))
        summarised, netted, loose = _by_form(chunks, layout, needs_onward)
        scan = Scan(made, netted, selection) if netted and can_scan(by, sums) else None
        parts = []
        if scan and (scanned := scan.add_up(by, sums, per_cell)):
            netted = []
            parts.append(f"FROM {made.table({n: scanned[n] for n in [*key_names, *outputs]})}")
        tables = [(made.read(summarised, layout), Form.SUMMARY)] if summarised else []
        tables += [(made.read(netted), Form.NETTED)] if netted else []
        tables += (
            [(_loose_facts(made, chunks, loose, needs_onward), Form.WEIGHTED)] if loose else []
        )
        parts += [in_sql(made, tables)] if tables else []
        totals = [f"sum({name}) AS {name}" for name in outputs]
        return made.run(
            f"""SELECT {", ".join([*key_names, *totals])}
                FROM ({" UNION ALL ".join(parts)}) GROUP BY ALL HAVING sum(page_views) > 0"""
        ).fetchnumpy()

    found = over_chunks(conn, selection.site.id, selection.first, selection.last, ask) or {}
    return Sums(
        {name: found.get(f"key_{name}", np.zeros(0, np.int64)) for name in keys},
        {name: found.get(name, np.zeros(0)) for name in outputs},
    )


def _by_form(
    chunks: list[Chunk], layout: str, needs_onward: bool
) -> tuple[list[Chunk], list[Chunk], list[Chunk]]:
    """Those whose summary will do, the other whole ones, and the rest."""
    summarised: list[Chunk] = []
    netted: list[Chunk] = []
    loose: list[Chunk] = []
    for chunk in chunks:
        if layout != FACTS and chunk.has_summaries and (chunk.is_whole or not needs_onward):
            summarised.append(chunk)
        else:
            (netted if chunk.is_whole else loose).append(chunk)
    return summarised, netted, loose


def _loose_facts(
    made: Statement, chunks: list[Chunk], loose: list[Chunk], needs_onward: bool
) -> str:
    facts = made.read_mixed(loose)
    if not needs_onward:
        return facts
    overtaken = [chunk for chunk in chunks if chunk.is_whole and not chunk.is_settled]
    return after_whole(made.read(overtaken), facts) if overtaken else with_onward(facts)
