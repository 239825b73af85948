"""Finds the table among the rows of a CSV file or a sheet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from app.base.errors import BadInput
from app.transfer.columns import Columns, pick_cells
from app.transfer.numbers import plain, read_either

HEADER_WITHIN = 50
# Under a header, dashes draw a line or say "no unit".
_RULE = re.compile(r"\s*[-–—]+\s*")
_TOTAL = re.compile(r"((grand )?totals?( général)?|sum|summe|gesamt|totaal|totale|合计|总计):?")

Record = tuple[int, dict[str, Any]]
"""A row's number, as a spreadsheet shows it, and its cells by field."""


def header_score(rows: Iterable[Sequence[Any]], columns: Columns) -> int:
    """The most known columns that one of the first rows names."""
    return max(map(columns.count_known, islice(rows, HEADER_WITHIN)), default=0)


def table_records(
    rows: Iterable[Sequence[Any]], columns: Columns, totals: set[int]
) -> Iterator[Record]:
    """The rows under the header. The numbers of rows left out as totals are added to `totals`."""
    filled = ((number, row) for number, row in enumerate(rows, 1) if _holds_data(row))
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        return
    start = max(range(len(top)), key=lambda index: columns.count_known(top[index][1]))
    number, header = top[start]
    columns.require(header, number)
    placement, width = columns.place(header, number), len(header)
    first = True
    body = chain(top[start + 1 :], filled)
    following = next(body, None)
    while following:
        (number, row), following = following, next(body, None)
        if len(row) > width and _holds_data(row[width:]):
            raise BadInput(
                f"Row {number}, column {len(row)}: the header has only {width} columns. "
                "Put quotes around a cell that holds the separator."
            )
        if first != (following is None) and _is_total(row):
            totals.add(number)
        elif row != header:  # Files that were joined repeat it.
            yield number, pick_cells(row, placement)
        first = False


def _holds_data(row: Sequence[Any]) -> bool:
    for cell in row:
        if not isinstance(cell, str):
            return True
        if cell.strip() and not _RULE.fullmatch(cell):
            # A table copied from a README brings its code fence.
            return len(row) > 1 or not cell.startswith("```")
    return False


def _is_total(row: Sequence[Any]) -> bool:
    label, *rest = filter(None, (plain(str(cell)) for cell in row))
    figures = (read_either(cell.replace(":", "").rstrip("% ")) for cell in rest)
    return bool(_TOTAL.fullmatch(label) and rest) and None not in figures
