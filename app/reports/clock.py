"""A site's days and hours, which are not all of one length."""

from datetime import date, datetime, time, timedelta

from app.accounts.sites import Site

# Every zone's offset is a whole number of quarter hours, so a quarter lies within one local hour.
QUARTER_SECONDS = 900


def start_of(site: Site, day: date) -> datetime:
    return datetime.combine(day, time.min, site.zone)


def end_of(site: Site, day: date) -> datetime:
    return datetime.combine(day, time.max.replace(fold=1), site.zone)


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(days) for days in range((last - first).days + 1)]


def quarters_between(site: Site, first: date, last: date) -> range:
    """Numbered from the start of Unix time."""
    start, end = start_of(site, first).timestamp(), end_of(site, last).replace(microsecond=0)
    return range(int(start // QUARTER_SECONDS), int(end.timestamp() // QUARTER_SECONDS) + 1)


def hour_starts(site: Site, quarters: range) -> list[datetime]:
    """When each local hour begins. An hour that the clocks repeat is there twice."""
    zone, starts = site.zone, []
    quarter = quarters.start
    while quarter < quarters.stop:
        start = datetime.fromtimestamp(quarter * QUARTER_SECONDS, zone)
        starts.append(start)
        quarter += 4 - start.minute // 15
    return starts
