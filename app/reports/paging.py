"""Pages of a ranked list."""

import base64
import json
from bisect import bisect_right
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from app.base.errors import BadInput
from app.reports.query import ComparedQuery


class PagedQuery(ComparedQuery):
    limit: int = Field(default=50, ge=1, le=1000)
    cursor: str | None = Field(default=None, description="The last reply's `next`.")

    def page_of(self, *order: NDArray[Any]) -> tuple[list[int], str | None]:
        """The page's rows, and `next`. Rows rise by the columns, whose last tells them all apart.

        A cursor holds its row's values, not its place, which other rows change as views come in.
        """

        def values_of(row: int) -> list[Any]:
            return [column.item(row) for column in order]

        ranked, start = np.lexsort(order[::-1]).tolist(), 0
        if self.cursor:
            try:
                last_given = json.loads(base64.urlsafe_b64decode(self.cursor))
                start = bisect_right(ranked, last_given, key=values_of)
            except (ValueError, TypeError, RecursionError):
                raise BadInput("cursor: pass the `next` of the last reply.") from None
        page = ranked[start : start + self.limit]
        if start + self.limit >= len(ranked):
            return page, None
        return page, base64.urlsafe_b64encode(json.dumps(values_of(page[-1])).encode()).decode()
