"""The choices that imports and exports offer. Light enough for a `commands.py` to import."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def as_flag(option: str, *values: str) -> str:
    return " or ".join(f"--{option} {value}" for value in values)


def as_parameter(option: str, *values: str) -> str:
    return " or ".join(f"{option}={value}" for value in values)


Spelling = Callable[..., str]
"""How a message names an option with its values: `as_flag` or `as_parameter`."""

FormatOption = Annotated[
    Format | None,
    typer.Option("--format", case_sensitive=False, help="By default as --output ends, or CSV."),
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="A file to write instead of stdout."),
]
