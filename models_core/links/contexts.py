"""Where a click came from, and when in the week."""

from datetime import UTC, datetime, timedelta

UNKNOWN = -1
QUARTERS = 4
_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)


def period_of(moment: datetime | None) -> int:
    """The quarter of a day, counted from Monday. In UTC, so that a site may change its zone."""
    if moment is None:
        return UNKNOWN
    return (moment - _MONDAY) // (timedelta(days=1) / QUARTERS) % (7 * QUARTERS)


def contexts(country: str | None, period: int) -> list[str]:
    day, quarter = divmod(period, QUARTERS)
    times = [] if period == UNKNOWN else [f"day {day}", f"quarter {quarter}"]
    return [country.upper(), *times] if country else times
