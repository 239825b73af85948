"""Pages of a ranked list."""

from typing import Any

from numpy.typing import NDArray
from pydantic import Field

from app.articles.catalogue import cursor_number
from app.reports.query import ComparedQuery


class PagedQuery(ComparedQuery):
    limit: int = Field(default=50, ge=1, le=1000)
    cursor: str | None = Field(default=None, description="The last reply's `next`.")

    def page_of(self, ranked: NDArray[Any]) -> tuple[list[int], str | None]:
        start = cursor_number(self.cursor) if self.cursor else 0
        end = start + self.limit
        return ranked[start:end].tolist(), str(end) if end < len(ranked) else None
