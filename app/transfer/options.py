"""The choices that imports and exports offer. Light enough for a `commands.py` to import."""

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


FormatOption = Annotated[
    Format | None,
    typer.Option("--format", case_sensitive=False, help="By default as --output ends, or CSV."),
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="A file to write instead of stdout."),
]
