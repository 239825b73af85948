"""When in the week a click came."""

from datetime import UTC, datetime

UNKNOWN = -1
QUARTERS = 4


def period_of(moment: datetime | None) -> int:
    """The quarter of a day, counted from Monday. In UTC, so that a site may change its zone."""
    if moment is None:
        return UNKNOWN
    moment = moment.astimezone(UTC)
    return moment.weekday() * QUARTERS + moment.hour * QUARTERS // 24
