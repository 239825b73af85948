"""Matches a file's headings to the fields of a kind, and tidies the cells under them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, get_args

from app.base.errors import BadInput
from app.base.text import storable
from app.transfer.kinds import ImportKind
from app.transfer.numbers import plain

# How R, pandas, databases and people say "no value". In a text column they are text.
NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "–", "—"}
MAX_HEADING = 100
# A column in any other unit, such as `Dwell (ms)`, is not ours and is reported as ignored.
_OUR_UNIT = re.compile(r"[(\[](s|secs?|px/s|0[-/]1|1/0|1-[45])[)\]]$")

Placement = list[tuple[int, str, bool]]
"""For each known column, the preferred first: its place, its field, and whether it is text."""


class Columns:
    def __init__(self, kind: ImportKind[Any]) -> None:
        self.kind = kind
        fields = kind.row.model_fields
        names = {name: name for name in fields if name not in kind.aliases} | dict(kind.aliases)
        self._fields = {_key(name): field for name, field in names.items()}
        self._doubling = {_key(name): name for name in fields.keys() & kind.aliases.keys()}
        self.text_fields = {name for name, field in fields.items() if _is_text(field.annotation)}
        self.required = [name for name, field in fields.items() if field.is_required()]
        self.headings: dict[str, str] = {}
        """How the file spells each field that it has."""
        self.ignored: dict[str, None] = {}

    def count_known(self, headings: Iterable[Any]) -> int:
        return len({_key(heading) for heading in headings} & self._fields.keys())

    def place(self, headings: Sequence[Any], row: int) -> Placement:
        places: dict[str, int] = {}
        for place, heading in enumerate(headings):
            key = _key(heading)
            if key in places:
                raise BadInput(f"Row {row}: the column {heading} is there twice.")
            if key in self._fields:
                places[key] = place
            elif key and len(self.ignored) < 50:
                self.ignored[storable(str(heading)).strip()[:MAX_HEADING]] = None
        known = [(places[key], field) for key, field in self._fields.items() if key in places]
        # A column that stands in for another field still fills its own.
        known += [(places[key], field) for key, field in self._doubling.items() if key in places]
        for place, field in known:
            self.headings.setdefault(field, headings[place].strip())
        return [(place, field, field in self.text_fields) for place, field in known]

    def require(self, headings: Sequence[Any], row: int) -> None:
        present = {self._fields.get(_key(heading)) for heading in headings} - {None}
        missing = [name for name in self.required if name not in present]
        if present and not missing:
            return
        found = ", ".join(filter(None, (str(heading).strip()[:30] for heading in headings[:20])))
        lack = f"no column {' or '.join(missing)}" if missing else "no known column"
        raise BadInput(
            f"Row {row}: the header has {lack}. It has: {found}. "
            f"The columns of {self.kind.name} are: {', '.join(self.kind.row.model_fields)}."
        )


def pick_cells(values: Sequence[Any], placement: Placement) -> dict[str, Any]:
    """The cells that hold something, by field."""
    cells: dict[str, Any] = {}
    width = len(values)
    for place, field, is_text in placement:
        if place >= width or (value := values[place]) == "" or field in cells:
            continue
        if isinstance(value, str):
            if not value.isascii() or "\0" in value:
                value = unicodedata.normalize("NFC", storable(value))
            value = value.strip()
            if value and (is_text or value.lower() not in NO_VALUE):
                cells[field] = value
        elif value is not None and value == value:  # NaN is unequal to itself.
            cells[field] = _as_text(value) if is_text else _as_plain_value(value)
    return cells


def _as_text(value: Any) -> Any:
    """A sheet or JSON holds the id 28 as a number."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, list | dict) else str(value)


def _as_plain_value(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else value


def _key(heading: Any) -> str:
    """`Dwell (seconds)`, `dwellSeconds` and `dwell_seconds` are one column."""
    if not isinstance(heading, str) or len(heading) > MAX_HEADING:
        return ""
    return re.sub(r"[\W_]+", "", _OUR_UNIT.sub("", plain(heading)))


def _is_text(annotation: Any) -> bool:
    return annotation is str or any(_is_text(part) for part in get_args(annotation))
