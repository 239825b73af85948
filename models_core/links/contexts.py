"""Where a click came from, and when in the week."""

from datetime import UTC, datetime

UNKNOWN = -1
QUARTERS = 4


def period_of(moment: datetime | None) -> int:
    """The quarter of a day, counted from Monday. In UTC, so that a site may change its zone."""
    if moment is None:
        return UNKNOWN
    moment = moment.astimezone(UTC)
    return moment.weekday() * QUARTERS + moment.hour * QUARTERS // 24


def contexts(country: str | None, period: int) -> list[str]:
    day, quarter = divmod(period, QUARTERS)
    times = [] if period == UNKNOWN else [f"day {day}", f"quarter {quarter}"]
    return [country.upper(), *times] if country else times
