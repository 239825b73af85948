"""Field types for the rows of an import. Each reads what people and spreadsheets write.

A message completes a sentence that starts with the cell's value. Outside an import they work
too, with a decimal point and UTC.
"""

import math
import re
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationInfo

from app.transfer.conventions import Conventions
from app.transfer.lists import read_names
from app.transfer.moments import NO_DATE, moment_of_number, read_moment
from app.transfer.numbers import is_ambiguous, is_simple, plain, read_either, read_with
from app.transfer.options import DateOrder, DecimalMark

MAX_NUMBER = 1e15
YEARS = range(1600, 2200)

_STANDARD = Conventions()
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d{1,9})?)")
_AMOUNT = re.compile(r"(\d[\d.,' ]{0,30}?) ?([a-z]+)\.? ?")
_UNIT_SECONDS = {
    **dict.fromkeys(["ms", "msec"], 0.001),
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600),
}


def _conventions(info: ValidationInfo) -> Conventions:
    return info.context or _STANDARD


def _number(value: Any, info: ValidationInfo, *, whole: bool = False) -> float:
    if is_simple(value):
        return float(value)
    if isinstance(value, str):
        text = plain(value)
        value = _settle(text, info, whole) if is_ambiguous(text) else read_either(text)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError("is no number")
    if not abs(value) <= MAX_NUMBER:
        raise ValueError("is too large")
    return value


def _settle(text: str, info: ValidationInfo, whole: bool) -> float | None:
    conventions, column = _conventions(info), info.field_name or ""
    decimal, grouping = DecimalMark.POINT, DecimalMark.COMMA
    if "," in text:
        decimal, grouping = grouping, decimal
    if whole:
        is_grouped = grouping is conventions.usual_decimal or conventions.groups_thousands(column)
        usual = grouping if is_grouped else None
    else:
        usual = decimal if decimal is conventions.usual_decimal else None
    if mark := conventions.decimal_mark(column, usual):
        return read_with(text, mark)
    raise ValueError(
        f"may be {read_with(text, decimal):g} or {read_with(text, grouping):g}. "
        f"Say which with {conventions.spell('decimal', *DecimalMark)}"
    )


def _count(value: Any, info: ValidationInfo) -> int:
    if isinstance(value, str) and len(value) < 10 and value.isdecimal():
        return int(value)
    number = _number(value, info, whole=True)
    if number != math.floor(number):
        raise ValueError("is no whole number")
    return int(number)


def _fraction(value: Any, info: ValidationInfo, in_percent: bool) -> float:
    if isinstance(value, str) and not is_simple(value):
        text = plain(value)
        in_percent |= text.endswith("%")
        value = read_either(text.removesuffix("%").rstrip())
    number = _number(value, info)
    return round(number / 100, 14) if in_percent else number


def _ratio(value: Any, info: ValidationInfo) -> float:
    return _fraction(value, info, _conventions(info).ratios_are_percentages(info.field_name or ""))


def _share(parts: Collection[str], value: Any, info: ValidationInfo) -> float:
    in_percent = _conventions(info).shares_are_percentages(parts or [info.field_name or ""])
    if not 0 <= (share := _fraction(value, info, in_percent)) <= 1:
        raise ValueError("is no share. Write it from 0 to 1, or with a sign like 42%")
    return share


def share_among(*parts: str) -> BeforeValidator:
    """Reads a share. The columns `parts` divide one whole, so all are in percent or none is."""
    return BeforeValidator(partial(_share, parts))


def _duration(value: Any, info: ValidationInfo) -> float:
    if is_simple(value):
        return float(value)
    if isinstance(value, time):
        value = value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, str):
        text = plain(value)
        if clock := _CLOCK.fullmatch(text):
            hours, minutes, seconds = clock.groups("0")
            return int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))
        if text[-1:].isalpha() and len(text) < 50 and not _AMOUNT.sub("", text):
            amounts = _AMOUNT.findall(text)
            if all(unit in _UNIT_SECONDS for _, unit in amounts):
                return sum(_number(size, info) * _UNIT_SECONDS[unit] for size, unit in amounts)
    return _number(value, info)


def parse_moment(text: str, zone: tzinfo) -> datetime:
    """For a time in an option. Raises ValueError."""
    return _moment_in(text, Conventions(zone), "")


def _moment(value: Any, info: ValidationInfo) -> datetime:
    return _moment_in(value, _conventions(info), info.field_name or "")


def _moment_in(value: Any, conventions: Conventions, column: str) -> datetime:
    def settle(usual: DateOrder | None) -> DateOrder:
        if order := conventions.date_order(column, usual):
            return order
        raise ValueError(
            "may start with the day or the month. "
            f"Say which with {conventions.spell('dates', *DateOrder)}"
        )

    if isinstance(value, str):
        value = read_moment(value, settle)
    elif isinstance(value, int | float) and abs(value) < 1e16:
        value = moment_of_number(value)
    elif type(value) is date:
        value = datetime.combine(value, time())
    if not isinstance(value, datetime) or value.year not in YEARS:
        raise ValueError(NO_DATE)
    return (value if value.tzinfo else value.replace(tzinfo=conventions.zone)).astimezone(UTC)


def keywords(meanings: Mapping[str, Any], expected: str) -> BeforeValidator:
    """Reads one of the lower-case words or numbers in `meanings`, however it is typed."""

    def read(value: Any) -> Any:
        if isinstance(value, str) and value in meanings:
            return meanings[value]
        word = plain(str(value)).removesuffix(".")
        if word not in meanings and (number := read_either(word)) is not None:
            word = f"{number:.15g}"
        if word not in meanings:
            raise ValueError(f"should be {expected}")
        return meanings[word]

    return BeforeValidator(read)


YES_NO = {
    **dict.fromkeys(["1", "true", "yes", "y", "t", "x", "wahr", "vrai", "ja", "oui", "sí"], True),
    **dict.fromkeys(["0", "false", "no", "n", "f", "falsch", "faux", "nein", "non"], False),
}

Number = Annotated[float, BeforeValidator(_number)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_count)]
Share = Annotated[float, share_among()]
Ratio = Annotated[float, Field(ge=0), BeforeValidator(_ratio)]
"""Like a share, but it may exceed 1."""
Duration = Annotated[float, Field(ge=0), BeforeValidator(_duration)]
"""Seconds, from 83, 1:23, 00:01:23 or 1m 23s."""
Moment = Annotated[datetime, BeforeValidator(_moment)]
"""In UTC. A cell without a zone is in the site's."""
YesNo = Annotated[bool, keywords(YES_NO, "yes or no (1 or 0)")]
Names = Annotated[list[str], BeforeValidator(read_names)]
Reference = Annotated[str, Field(min_length=1, max_length=2000)]
"""An article's id or URL."""
