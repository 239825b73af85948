"""Dates and times as people and spreadsheets write them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from app.transfer.months import with_month_number
from app.transfer.numbers import plain, read_either
from app.transfer.options import DateOrder

_YEAR_LAST = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)[.,]?(.*)")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[/.年-] ?(\d{1,2}) ?[/.月-] ?(\d{1,2})(?!\d)[.,日]?(.*)")
# Python would read the minutes of 14.30 as a fraction of a second.
_POINTED_TIME = re.compile(r"(?<=[ t])(\d\d?)\.(\d\d)(?:\.(\d\d))?(?![\d.])")
_AROUND_THE_HOUR = re.compile(r"\b(um|uhr|à|às|a las?|alle|om|uur|klo?|г|в)\b\.?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (a sheet's times have no zone)
# Only names that mail and feeds have fixed, or that mean one thing: IST and BST mean several.
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
MAX_LENGTH = 100
NO_DATE = "is no date. Write it like 2024-01-31 or 2024-01-31 14:30"


def order_shown_by(text: str) -> DateOrder | None:
    """The order of day and month, if the text is a date in that one alone."""
    if match := _YEAR_LAST.match(plain(text[:MAX_LENGTH])):
        first, second = int(match[1]), int(match[3])
        if first > 12 >= second:
            return DateOrder.DAY_FIRST
        if second > 12 >= first:
            return DateOrder.MONTH_FIRST
    return None


def read_moment(text: str, settle: Callable[[DateOrder | None], DateOrder]) -> datetime:
    """Naive if the text names no zone. `settle(usual)` is asked about dates like 01/02/2024."""
    if text[4:5] == "-" and text[13:14] != ".":
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    text = plain(text)
    if len(text) > MAX_LENGTH:
        raise ValueError(NO_DATE)
    if (number := read_either(text)) is not None:
        return moment_of_number(number)
    text = with_month_number(text)
    if match := _YEAR_LAST.fullmatch(text):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        # Nobody writes the month first with points.
        usual = DateOrder.DAY_FIRST if match[2] == "." else None
        if day != month and (order_shown_by(text) or settle(usual)) is DateOrder.MONTH_FIRST:
            day, month = month, day
        if year < 100:
            year += 2000 if year < 69 else 1900
        text = f"{year:04}-{month:02}-{day:02}{match[5]}"
    elif match := _YEAR_FIRST.fullmatch(text):
        text = f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}{match[4]}"
    text = _with_plain_time(text).upper()
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return _read_words(text, has_date=match is not None)


def _with_plain_time(text: str) -> str:
    text = re.sub(r"([ap])\. ?m\b\.?", r"\1m", _AROUND_THE_HOUR.sub("", text))
    text = _POINTED_TIME.sub(lambda time: ":".join(time.groups("00")), text)
    return " ".join(text.split())


def moment_of_number(number: float) -> datetime:
    """A sheet's day number, a date's digits in a row, or Unix time in s, ms or µs."""
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    # As Unix time, 2024013114 would be in 2034.
    if digits := re.fullmatch(r"(\d{8})|(20[0-2]\d{5})((?:\d\d){1,3})", f"{number:.15g}"):
        with suppress(ValueError):
            return datetime.fromisoformat("T".join(filter(None, digits.groups())))
    for per_second in (1, 1e3, 1e6):
        if 1e8 <= number / per_second < 5e9:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(NO_DATE)


@lru_cache(maxsize=4096)
def _read_words(text: str, *, has_date: bool) -> datetime:
    from dateutil import parser

    # dateutil reads GMT+1 as POSIX does, an hour west. JavaScript adds the zone's name.
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)|\(.*\)$", "", text)
    if not has_date and not re.search(r"JAN|FEB|MAR|APR|MAY|JU[NL]|AUG|SEP|OCT|NOV|DEC", text):
        raise ValueError(NO_DATE)
    try:
        # It fills in what is missing from the default, so two defaults reveal a partial date.
        one, other = (
            parser.parse(text, default=datetime(*day), tzinfos=_zone)  # noqa: DTZ001
            for day in ((2000, 1, 1), (2004, 3, 3))
        )
    except KeyError as unknown:
        raise ValueError(f"names the zone {unknown}. Write an offset like +01:00") from None
    except (ValueError, ArithmeticError):
        raise ValueError(NO_DATE) from None
    if one != other:
        raise ValueError(NO_DATE)
    return one


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name else None
