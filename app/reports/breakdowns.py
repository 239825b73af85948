"""Figures by device, source, referrer, campaign, country, segment or kind, or several at once."""

from enum import IntEnum
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.collect.readers import Device
from app.pageviews.sources import Source
from app.pageviews.views import Kind
from app.reports.adding import Sums, add_up
from app.reports.facts import SEGMENT_MARK
from app.reports.figures import Figures, Reply
from app.reports.layouts import BASIC_SUMS
from app.reports.paging import PagedQuery
from app.reports.query import AS_LIST
from app.reports.selection import Selection, select

Dimension = Literal["device", "source", "referrer", "campaign", "country", "segment", "kind"]
Values = tuple[str | None, ...]

_COLUMNS = {"referrer": "referrer_host", "segment": "segments"}
_CODES: dict[str, type[IntEnum]] = {"device": Device, "source": Source, "kind": Kind}


class BreakdownQuery(PagedQuery):
    by: Annotated[list[Dimension], AS_LIST] = Field(default=["source"], min_length=1, max_length=7)


class BreakdownRow(Reply):
    group: dict[str, str | None] = Field(description="Null stands for none, or unknown.")
    figures: Figures
    previous: Figures | None


class Breakdown(Reply):
    rows: list[BreakdownRow] = Field(description="Most viewed first.")
    total_rows: int
    next: str | None


def breakdown(conn: Connection, site: Site, query: BreakdownQuery) -> Breakdown:
    """A view in several segments counts in each of them."""
    by = list(dict.fromkeys(query.by))
    selection = select(conn, site, query)
    numbers: dict[Values, int] = {}
    now = _by_group(conn, selection, by, numbers)
    groups = list(numbers)
    before = _by_group(conn, selection.before(), by, numbers) if query.compare else None
    names = np.array([repr(group) for group in groups], object)
    page, following = query.page_of(-now["page_views"], names)
    rows = [
        BreakdownRow(
            group=dict(zip(by, groups[number], strict=True)),
            figures=Figures.of(now.row(number)),
            previous=None if before is None else Figures.of(before.row(number)),
        )
        for number in page
    ]
    return Breakdown(rows=rows, total_rows=len(groups), next=following)


def _by_group(
    conn: Connection, selection: Selection, by: list[Dimension], numbers: dict[Values, int]
) -> Sums:
    """A row for each group in `numbers`, which gains those that it lacks."""
    found = add_up(conn, selection, [_COLUMNS.get(name, name) for name in by], BASIC_SUMS)
    columns = [
        [_values(name, stored) for stored in keys.tolist()]
        for name, keys in zip(by, found.keys.values(), strict=True)
    ]
    rows, groups = [], []
    for row, values in enumerate(zip(*columns, strict=True)):
        for group in product(*values):
            rows.append(row)
            groups.append(numbers.setdefault(group, len(numbers)))
    return found.regrouped(groups, len(numbers), np.array(rows, np.intp))


def _values(dimension: str, stored: Any) -> list[str | None]:
    if dimension in _CODES:
        return [_CODES[dimension](stored).name.lower()]
    return stored.split(SEGMENT_MARK)[1:-1] if dimension == "segment" and stored else [stored]
