"""Dates whose month is named in another language than English."""

import re
from functools import cache, lru_cache
from typing import Any

# Not Polish, Czech or Croatian, which use the same names for different months.
LANGUAGES = ("de", "fr", "es", "pt", "it", "nl", "sv", "da", "nb", "ru", "tr", "id", "hi", "ar")
_WORD = r"[^\d\s.,]{3,}"
_DATE = re.compile(
    rf"(?:{_WORD}\.?,? )?"  # the weekday
    rf"(\d\d?)(?:er|o)?[. -]+(?:de )?({_WORD})[., -]+(?:de )?(\d{{4}})(?!\d),?(.*)"
)


def with_month_number(text: str) -> str:
    """`3. märz 2024 14:30` as `2024-3-3 14:30`. Other text stays as it is."""
    match = _DATE.fullmatch(text)
    if not (match and (month := _month(match[2]))):
        return text
    return f"{match[3]}-{month}-{match[1]}{match[4]}"


@lru_cache(maxsize=1024)
def _month(name: str) -> int | None:
    # The parser is shown the name alone, since it would guess at a zone or the order of numbers.
    found = _parser().get_date_data(f"15 {name} 2000").date_obj
    return found.month if found else None


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(list(LANGUAGES), try_previous_locales=False, settings=settings)
