"""Views by day and by hour."""

from datetime import date, datetime
from typing import Literal

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.base.database import Connection, one
from app.base.errors import BadInput
from app.reports.adding import Sums, add_up
from app.reports.clock import (
    QUARTER_SECONDS,
    days_between,
    hour_starts,
    quarters_between,
    start_of,
)
from app.reports.figures import Reply, known
from app.reports.query import ComparedQuery
from app.reports.selection import Selection, select

Interval = Literal["day", "hour"]

MAX_DAYS = {"day": 7500, "hour": 400}
YEARS = range(1900, 9999)
_SUMS = ("dwell_ms", "read", "finished")


class SeriesQuery(ComparedQuery):
    interval: Interval = "day"


class Point(Reply):
    start: datetime = Field(description="In the site's zone.")
    page_views: int
    views: int
    paywalled_views: int
    reading_seconds: float
    dwell_seconds: float | None
    read_rate: float | None
    finish_rate: float | None


class Series(Reply):
    interval: Interval
    points: list[Point]
    previous: list[Point] | None


def series(conn: Connection, site: Site, query: SeriesQuery) -> Series:
    selection = select(conn, site, query)
    previous = points(conn, selection.before(), query.interval) if query.compare else None
    return Series(
        interval=query.interval, points=points(conn, selection, query.interval), previous=previous
    )


def history_of(conn: Connection, site: Site) -> tuple[date, date]:
    """From the site's first view to today."""
    earliest, latest = one(
        conn, "SELECT min(day), max(day) FROM fact_chunks WHERE site_id = %s", [site.id]
    )
    return earliest or site.today(), max(latest or date.min, site.today())


def days_of(conn: Connection, selection: Selection, interval: Interval = "day") -> list[date]:
    """The days to show. An open or very distant end is drawn in to the site's own history."""
    query = selection.query
    earliest, latest = history_of(conn, selection.site)
    first, last = query.first or earliest, query.last or latest
    if (last - first).days >= MAX_DAYS["day"] or not (first.year in YEARS and last.year in YEARS):
        first, last = max(first, earliest), min(last, latest)
    if (last - first).days >= MAX_DAYS[interval]:
        raise BadInput(
            f"interval: a series by {interval} spans at most {MAX_DAYS[interval]} days. "
            "Give `from` and `to`."
        )
    return days_between(first, last)


def points(conn: Connection, selection: Selection, interval: Interval) -> list[Point]:
    if not (days := days_of(conn, selection, interval)):
        return []
    selection = selection.during(days[0], days[-1])
    if interval == "hour":
        starts, sums = by_hour(conn, selection, _SUMS)
    else:
        found = add_up(conn, selection, ["day"], _SUMS)
        numbers = found.keys["day"].astype("datetime64[D]") - np.datetime64(days[0])
        starts = [start_of(selection.site, day) for day in days]
        sums = found.regrouped(numbers.astype(int), len(days))
    return _points(starts, sums)


def by_hour(
    conn: Connection, selection: Selection, sums: tuple[str, ...]
) -> tuple[list[datetime], Sums]:
    """The start and the sums of every hour of a period."""
    found = add_up(conn, selection, ["quarter"], sums)
    seen = found.keys["quarter"]
    period = quarters_between(selection.site, selection.first, selection.last)
    # After a change of zone, a stored day may reach outside today's idea of it.
    quarters = range(seen.min(initial=period.start), seen.max(initial=period.stop - 1) + 1)
    starts = hour_starts(selection.site, quarters)
    bounds = [start.timestamp() // QUARTER_SECONDS for start in starts]
    return starts, found.regrouped(np.searchsorted(bounds, seen, "right") - 1, len(starts))


def _points(starts: list[datetime], sums: Sums) -> list[Point]:
    """Column by column, since a year has 8,760 hours."""
    views = np.where(sums["views"] > 0, sums["views"], np.nan)
    columns = {
        "start": starts,
        **{n: sums[n].astype(int).tolist() for n in ("page_views", "views", "paywalled_views")},
        "reading_seconds": (sums["dwell_ms"] / 1000).tolist(),
        "dwell_seconds": known(sums["dwell_ms"] / 1000 / views),
        "read_rate": known(sums["read"] / views),
        "finish_rate": known(sums["finished"] / views),
    }
    rows = zip(*columns.values(), strict=True)
    return [Point.model_validate(dict(zip(columns, row, strict=True))) for row in rows]
