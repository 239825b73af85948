"""Ids that a spreadsheet or pandas took for numbers, and wrote back in another form."""

import re
from functools import cached_property
from typing import Any

from app.base.errors import BadInput
from app.transfer.reading import Source

_WITH_POINT = re.compile(r"\d+\.0")
_SHORTENED = re.compile(r"\d([.,]\d+)?E\+\d\d")
_EITHER = re.compile(f"{_WITH_POINT.pattern}|{_SHORTENED.pattern}")


class Identifiers:
    def __init__(self, source: Source) -> None:
        self._source = source

    def mend(self, row: int, cells: dict[str, Any]) -> None:
        """28.0 is the id 28 if its whole column is written so. Digits that are lost stop all."""
        columns = self._source.columns
        for field in columns.text_fields:
            if not (isinstance(text := cells.get(field), str) and _EITHER.fullmatch(text)):
                continue
            if _SHORTENED.fullmatch(text):
                raise BadInput(
                    f"Row {row}, column {columns.headings[field]}: {text[:60]!r} is a long number "
                    "that a spreadsheet has shortened. Format the column as text, and save it anew."
                )
            if field not in self._fields_with_other_text:
                cells[field] = text.removesuffix(".0")

    @cached_property
    def _fields_with_other_text(self) -> set[str]:
        return {
            field
            for _, cells in self._source.records()
            for field, value in cells.items()
            if not (isinstance(value, str) and _WITH_POINT.fullmatch(value))
        }
