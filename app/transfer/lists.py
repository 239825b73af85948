"""Lists of names in one cell, as people and programs write them."""

import csv
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from app.base.text import storable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# pandas writes a list as Python prints it, and an array also without the commas.
_PRINTED = re.compile(rf"\[(?:(?:{_QUOTED})[,\s]*+)*+\]")


def read_names(value: Any) -> list[str]:
    if isinstance(value, str):
        value = _split(value)
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, list | dict) for item in items):
        raise ValueError("is no list of names")
    names = (storable(str(item)).strip() for item in items if item is not None)
    return list(dict.fromkeys(filter(None, names)))


def write_names(names: Sequence[str]) -> str:
    if any(re.search(r"^[\[{]|[,，、;|\n]", name) for name in names):
        return json.dumps(list(names), ensure_ascii=False)
    return "; ".join(names)


def _split(text: str) -> list[Any]:
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        if _PRINTED.fullmatch(text):
            return [re.sub(r"\\(\W)", r"\1", item[1:-1]) for item in re.findall(_QUOTED, text)]
    if text.startswith("{") and text.endswith("}"):  # PostgreSQL's arrays.
        with suppress(csv.Error):
            return next(csv.reader([text[1:-1]], escapechar="\\"))
    # A semicolon or bar lets an item hold a comma: "Smith, Jo; Lee, Al".
    return re.split("[;|\n]" if re.search("[;|\n]", text) else "[,，、]", text)
