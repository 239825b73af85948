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
_RULE = re.compile(r"\s*:?[-–—]+:?\s*")
_TOTAL = re.compile(r"((grand )?totals?( général)?|sum|summe|gesamt|totaal|totale|合计|总计):?")

_Row = tuple[int, Sequence[Any]]
Record = tuple[int, dict[str, Any]]
"""A row's number, as a spreadsheet shows it, and its cells by field."""


def header_score(rows: Iterable[Sequence[Any]], columns: Columns) -> int:
    """The most known columns that one of the first rows names."""
    return max(map(columns.count_known, islice(rows, HEADER_WITHIN)), default=0)


def table_records(
    rows: Iterable[Sequence[Any]], columns: Columns, totals: set[int]
) -> Iterator[Record]:
    """The rows under the header. The numbers of rows of totals or notes are added to `totals`."""
    filled = ((number, row) for number, row in enumerate(rows, 1) if _holds_data(row))
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        return
    start = max(range(len(top)), key=lambda index: columns.count_known(top[index][1]))
    number, header = top[start]
    columns.require(header, number)
    placement, width = columns.place(header, number), len(header)
    first = True
    body = _without_footnote(chain(top[start:], filled), totals)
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


def _without_footnote(rows: Iterator[_Row], left_out: set[int]) -> Iterator[_Row]:
    """The rows after the first, but for a last sentence that an empty row sets apart."""
    (before, header), last = next(rows), next(rows, None)
    if last is None:
        return
    for following in rows:
        yield last
        before, last = last[0], following
    number, (text, *rest) = last
    is_sentence = isinstance(text, str) and " " in text.strip() and not _holds_data(rest)
    if is_sentence and number > before + 1 and len(header) > 1:
        left_out.add(number)
    else:
        yield last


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
