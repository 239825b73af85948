"""Keeps text from being run as a formula when a spreadsheet opens a CSV file."""

import re

# Text that already starts with apostrophes gets one more, so that reading can undo it.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")


def guard(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Also undoes `="007"`, by which other programs keep a number as text."""
    if kept := re.fullmatch(r'="([^"]*)"', text):
        return kept[1]
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
