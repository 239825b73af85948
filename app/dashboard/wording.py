"""Figures and names as editors read them. Every function here is a template filter."""

from datetime import UTC, date, datetime
from urllib.parse import quote

NO_DATA = "–"

NAMES = {
    "bounce": "Left at once",
    "shallow": "Read in part",
    "deep": "Read",
    "complete": "Read and joined the comments",
    "read_rate": "Read rate",
    "dwell_seconds": "Time per view",
    "header_seconds": "Time on the headline",
    "body_seconds": "Time on the text",
    "comments_seconds": "Time on the comments",
    "header_share": "Headline's share of the time",
    "body_share": "Text's share of the time",
    "comments_share": "Comments' share of the time",
    "read_share": "Share of the text read",
    "comment_clicks": "Clicks in the comments",
    "ai": "AI assistants",
    "aggregator": "Aggregators",
    "internal": "This site",
    "live": "Live blog",
    "page": "Home or section page",
    "cms": "Your CMS",
    "teaser_seconds": "Time on the teaser",
    "reading_ratio": "How far down",
    "reading_speed": "Reading speed",
    "intervals": "Pauses",
    "before_read": "Before reading",
    "after_read": "After reading",
    "post_task": "Looking back",
    "title_consistency": "Title matched the text",
    "first_24_hours": "First 24 hours only",
    "include_paywalled": "With paywalled views",
    "list_page": "List pages",
    "without": "Text alone",
    "kind": "Kind of page",
    "comment": "Comments",
}


def named(key: str) -> str:
    return NAMES.get(key) or key.replace("_", " ").capitalize()


def count(number: float | None) -> str:
    return NO_DATA if number is None else f"{number:,.0f}"


def counted(number: float, noun: str) -> str:
    return f"{count(number)} {noun}{'' if round(number) == 1 else 's'}"


def decimal(number: float | None, places: int = 2) -> str:
    return NO_DATA if number is None else f"{number:z,.{places}f}".replace("-", "−")


def percent(share: float | None, places: int = 0) -> str:
    return NO_DATA if share is None else f"{decimal(100 * share, places)}%"


def signed(number: float, places: int = 0) -> str:
    return ("+" if round(number, places) > 0 else "") + decimal(number, places)


def duration(seconds: float | None) -> str:
    return NO_DATA if seconds is None else _with_units(seconds).replace(" ", "\N{NO-BREAK SPACE}")


def _with_units(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 600:
        return f"{minutes / 60:,.0f} h"
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60:02} min"
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else decimal(p, 3)


def day(moment: date, year: bool = True) -> str:
    return f"{moment.day} {moment:%b %Y}" if year else f"{moment.day} {moment:%b}"


def ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(seconds // length, unit)} ago"
    return "just now"


def segment(name: str) -> str:
    """As one part of a URL's path."""
    return quote(name, safe="")


FILTERS = (named, count, counted, decimal, percent, signed, duration, p_value, day, ago, segment)
