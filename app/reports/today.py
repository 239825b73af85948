"""Today and yesterday, hour by hour, against a usual day."""

from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from statistics import median

from pydantic import Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.figures import Reply
from app.reports.query import Query
from app.reports.selection import select
from app.reports.series import by_hour

HISTORY = timedelta(days=29)
FEWEST_SAME_WEEKDAYS = 3

Hours = list[tuple[datetime, int]]


class HourOfDay(Reply):
    start: datetime
    page_views: int | None = Field(description="Null for an hour that has not begun.")
    usual: float | None


class DayByHour(Reply):
    day: date
    page_views: int
    usual: float | None = Field(description="By the same time of day.")
    usual_from: list[date] = Field(description="The days whose median is the usual one.")
    hours: list[HourOfDay]


class Today(Reply):
    today: DayByHour
    yesterday: DayByHour


def today_and_yesterday(conn: Connection, site: Site, query: Query) -> Today:
    """The query's dates are not used."""
    now = datetime.now(UTC)
    today = site.day_of(now)
    starts, sums = by_hour(conn, select(conn, site, query).during(today - HISTORY, today), ())
    days: dict[date, Hours] = defaultdict(list)
    for start, views in zip(starts, sums["page_views"].tolist(), strict=True):
        days[start.date()].append((start, int(views)))
    return Today(today=_day(days, today, now), yesterday=_day(days, today - timedelta(1), now))


def _day(days: dict[date, Hours], day: date, now: datetime) -> DayByHour:
    earlier = [other for other in days if other < day and any(views for _, views in days[other])]
    same_weekday = [other for other in earlier if other.weekday() == day.weekday()]
    models = same_weekday if len(same_weekday) >= FEWEST_SAME_WEEKDAYS else earlier
    at_hour: dict[int, list[int]] = defaultdict(list)
    for other in models:
        for start, views in days[other]:
            at_hour[start.hour].append(views)
    usual = {hour: median(views) for hour, views in at_hour.items()}

    def elapsed(start: datetime) -> float:
        return min(max((now.timestamp() - start.timestamp()) / 3600, 0), 1)

    hours = days[day]
    passed = {start.hour: elapsed(start) for start, _ in hours}
    # Not the sum of the hours' medians: with few views an hour, most of those are 0.
    so_far = [
        sum(views * passed.get(start.hour, 0) for start, views in days[other]) for other in models
    ]
    return DayByHour(
        day=day,
        page_views=sum(views for _, views in hours),
        usual=median(so_far) if models else None,
        usual_from=models,
        hours=[
            HourOfDay(
                start=start,
                page_views=views if elapsed(start) else None,
                usual=usual.get(start.hour),
            )
            for start, views in hours
        ],
    )
