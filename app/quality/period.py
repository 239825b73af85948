"""The days that an analysis is about."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from app.accounts.sites import Site
from app.base.errors import BadInput

IN_PERIOD = "(day BETWEEN %(first)s AND %(last)s OR %(all_time)s)"
"""An imported reading may have no day. It then counts only when no dates are given."""


@dataclass(frozen=True)
class Period:
    first: date | None = None
    last: date | None = None

    def __post_init__(self) -> None:
        if self.first and self.last and self.first > self.last:
            raise BadInput(f"from: {self.first} is after to, {self.last}.")

    def values(self, site: Site) -> dict[str, Any]:
        return {
            "site": site.id,
            "first": self.first or date.min,
            "last": self.last or date.max,
            "all_time": self == ALL_TIME,
        }


ALL_TIME = Period()
