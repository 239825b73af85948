"""How one file writes its numbers and dates, worked out only when a cell leaves it open."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import cached_property
from typing import Any

from app.transfer.moments import order_shown_by
from app.transfer.numbers import is_ambiguous, is_simple, mark_shown_by, plain, read_either
from app.transfer.options import DateOrder, DecimalMark, Spelling, as_flag


class _Evidence:
    """What the cells of each column show."""

    def __init__(self) -> None:
        self.marks: defaultdict[str, set[DecimalMark | None]] = defaultdict(set)
        self.orders: defaultdict[str, set[DateOrder | None]] = defaultdict(set)
        self.grouped_if_whole: set[str] = set()

    def note(self, column: str, text: str) -> None:
        if is_simple(text):
            self.marks[column].add(DecimalMark.POINT)
        elif is_ambiguous(text):
            if not text.endswith("000"):
                self.grouped_if_whole.add(column)
        elif not text.isalpha():
            self.marks[column].add(mark_shown_by(text))
            self.orders[column].add(order_shown_by(text))


@dataclass
class Conventions:
    zone: tzinfo = UTC
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    usual_decimal: DecimalMark | None = DecimalMark.POINT
    """What the file's format implies where no cell says otherwise."""
    percent_headed: frozenset[str] = frozenset()
    reread: Callable[[], Iterable[Mapping[str, Any]]] = tuple
    """Gives the cells that are not text, from the top of the file."""
    spell: Spelling = as_flag

    def decimal_mark(self, column: str, usual: DecimalMark | None) -> DecimalMark | None:
        return self.decimal or _only(self._evidence.marks, column, usual)

    def date_order(self, column: str, usual: DateOrder | None) -> DateOrder | None:
        return self.dates or _only(self._evidence.orders, column, usual)

    def groups_thousands(self, column: str) -> bool:
        """Of a column of whole numbers: 12,000 leaves it open, and 1,234 does not."""
        return not self.decimal and column in self._evidence.grouped_if_whole

    def shares_are_percentages(self, columns: Collection[str]) -> bool:
        """Of columns with one unit. A lone number over 1 is a slip, unless it is headed %."""
        over, under = self._around_one
        lead = sum(max(over[column] - under[column], 0) for column in columns)
        return lead > 1 or any(over[column] for column in self.percent_headed & set(columns))

    def ratios_are_percentages(self, column: str) -> bool:
        """Fractions are often headed % too, and a few of them may exceed 1."""
        if column not in self.percent_headed:
            return False
        over, under = self._around_one
        return over[column] >= max(under[column], 1)

    @cached_property
    def _around_one(self) -> tuple[Counter[str], Counter[str]]:
        """By column, how many numbers without a % sign are over 1, and how many between 0 and 1."""
        over, under = Counter[str](), Counter[str]()
        for cells in self.reread():
            for column, value in cells.items():
                number = float(value) if is_simple(value) else read_either(plain(str(value)))
                if number and number != 1:
                    (over if number > 1 else under)[column] += 1
        return over, under

    @cached_property
    def _evidence(self) -> _Evidence:
        evidence = _Evidence()
        for cells in self.reread():
            for column, value in cells.items():
                if isinstance(value, str) and not value.isdecimal():
                    evidence.note(column, value)
        return evidence


def _only(shown: Mapping[str, set[Any]], column: str, usual: Any) -> Any:
    """The one convention in the column, or else in the whole file. None if there are two."""
    seen = shown.get(column, set()) - {None} or set().union(*shown.values()) - {None}
    if not seen:
        return usual
    return seen.pop() if len(seen) == 1 else None
