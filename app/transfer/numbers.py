"""Numbers as people and spreadsheets write them."""

import re
import unicodedata

from app.transfer.options import DecimalMark

# 1.234 is a little over one in London and over a thousand in Berlin.
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Most cells. Three decimals are left out, as they may be thousands.
_SIMPLE = re.compile(r"[0-9]{1,15}(?:\.(?:[0-9]{4,20}|[0-9][0-9]?))?|0\.[0-9]{3}")
_SPELLINGS = {
    # Groups of two are India's: 12,34,567.
    DecimalMark.POINT: re.compile(
        r"[+-]?((\d+|[1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+)(e[+-]?\d+)?"
    ),
    DecimalMark.COMMA: re.compile(
        r"[+-]?((\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?|,\d+)(e[+-]?\d+)?"
    ),
}
_TO_PYTHON = {
    DecimalMark.POINT: str.maketrans("", "", ", '"),
    DecimalMark.COMMA: str.maketrans(",", ".", ". '"),
}
_TYPOGRAPHY = str.maketrans("−–’", "--'")
MAX_LENGTH = 100


def plain(text: str) -> str:
    """Without full-width characters, no-break spaces, typographic signs and capitals."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return text.strip().lower()


def is_simple(value: object) -> bool:
    """Whether it is text that `float` reads rightly, whatever the file's conventions."""
    return isinstance(value, str) and _SIMPLE.fullmatch(value) is not None


def is_ambiguous(text: str) -> bool:
    return _EITHER.fullmatch(text) is not None


def read_with(text: str, mark: DecimalMark) -> float | None:
    if len(text) <= MAX_LENGTH and _SPELLINGS[mark].fullmatch(text):
        return float(text.translate(_TO_PYTHON[mark]))
    return None


def read_either(text: str) -> float | None:
    """The number, with a lone point or comma taken as the decimal mark."""
    first, second = DecimalMark.POINT, DecimalMark.COMMA
    if "," in text and "." not in text:
        first, second = second, first
    value = read_with(text, first)
    return read_with(text, second) if value is None else value


def mark_shown_by(text: str) -> DecimalMark | None:
    """The decimal mark, if the text is a number with that one alone."""
    text = plain(text[:MAX_LENGTH]).rstrip("% abcdefghijklmnopqrstuvwxyz")
    fitting = [mark for mark in DecimalMark if read_with(text, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None
