"""Reads the records of a file, whose format is told by its content and not its name."""

import csv
import io
import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from app.base.errors import BadInput, TooLarge
from app.transfer.columns import Columns, Placement, pick_cells
from app.transfer.formulas import unguard
from app.transfer.options import DecimalMark, Spelling
from app.transfer.packing import check_growth
from app.transfer.tables import Record, header_score, table_records

MAX_LINE = 20_000_000
MAX_JSON_ARRAY = 200_000_000
HEAD_LENGTH = 65_536
SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_LINE)


class Source:
    """A file that can be read any number of times."""

    def __init__(self, path: Path, columns: Columns, encoding: str | None, spell: Spelling) -> None:
        self.path, self.columns, self.encoding = path, columns, encoding
        self.spell = spell
        self.usual_decimal: DecimalMark | None = DecimalMark.POINT
        self.totals: set[int] = set()
        self.share_read: Callable[[], float] = lambda: 0.0
        """How far the first reading has come."""
        self._is_read = False

    def records(self) -> Iterator[Record]:
        size = self.path.stat().st_size or 1
        with self.path.open("rb") as file:
            if not self._is_read:
                self._is_read = True
                self.share_read = lambda: 1.0 if file.closed else file.tell() / size
            start = file.read(8)
            file.seek(0)
            if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
                from app.transfer.workbooks import sheet_rows

                self.usual_decimal = None
                rows = sheet_rows(file, size, self.columns)
                yield from table_records(rows, self.columns, self.totals)
            elif start.startswith(b"PAR1\x15"):
                yield from self._objects(enumerate(_parquet_objects(file, size), 1))
            else:
                # UTF-8, unless the first bytes are those of UTF-16 or UTF-32.
                yield from self._text(file, self.encoding or json.detect_encoding(start))

    def _text(self, stream: IO[bytes], encoding: str) -> Iterator[Record]:
        try:
            text = io.TextIOWrapper(stream, encoding, newline="")
        except (LookupError, ValueError):
            raise BadInput(f"{encoding[:50]!r} is no encoding. Try cp1252.") from None
        try:
            head = text.read(HEAD_LENGTH)
            text.seek(0)
            if re.match(r"\s*\[\s*[{\]]", head):
                yield from self._objects(enumerate(_json_array(text), 1))
            elif re.match(r"\s*((```|//).*\s+)?\{", head):
                yield from self._objects(_json_lines(_lines(text)))
            else:
                separator = max(SEPARATORS, key=lambda mark: self._fit(head, mark))
                if separator != ",":
                    self.usual_decimal = None
                is_bare = separator == "\t" and _quotes_are_text(text)
                rows = _csv_rows(_lines(text), separator, is_bare=is_bare)
                yield from table_records(rows, self.columns, self.totals)
        except UnicodeError:
            example = self.spell("encoding", "cp1252")
            raise BadInput(
                f"The file is not {encoding.removesuffix('-sig').upper()} text. Save it as "
                f"UTF-8, or name its encoding, such as {example}."
            ) from None

    def _fit(self, head: str, separator: str) -> int:
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
        return header_score(rows, self.columns)

    def _objects(self, objects: Iterable[tuple[int, Any]]) -> Iterator[Record]:
        keys: list[str] = []
        placement: Placement = []
        for number, record in objects:
            if not isinstance(record, dict):
                raise BadInput(f'Row {number} is no JSON object like {{"column": "value"}}.')
            if list(record) != keys:
                keys = list(record)
                placement = self.columns.place(keys, number)
            if record:
                yield number, pick_cells(list(record.values()), placement)


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise TooLarge(f"A line of the file has over {MAX_LINE:,} characters.")
        yield line


def _quotes_are_text(text: IO[str]) -> bool:
    """Google Sheets and databases quote no cell between tabs, though a title may start with one."""
    try:
        deque(_csv_rows(_lines(text), "\t"), maxlen=0)
        return False
    except BadInput:
        text.seek(0)
        header = text.readline(MAX_LINE)
        widths = {line.count("\t") for line in _lines(text) if line.strip()}
        return '"' not in header and widths == {header.count("\t")}
    finally:
        text.seek(0)


def _csv_rows(
    lines: Iterable[str], separator: str, *, is_bare: bool = False
) -> Iterator[list[str]]:
    count, quote = 0, None if is_bare else '"'
    rows = csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    try:
        for row in rows:
            count += 1
            yield [unguard(cell) if cell.startswith(("'", "=")) else cell for cell in row]
    except csv.Error as error:
        raise BadInput(
            f"Row {count + 1}: a quote is not closed, or not doubled inside a cell ({error})."
        ) from None


def _json_lines(lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.isspace() and not line.startswith(("```", "//")):
            yield number, _json(line.rstrip(), number)


def _json_array(text: IO[str]) -> list[Any]:
    content = text.read(MAX_JSON_ARRAY)
    if len(content) == MAX_JSON_ARRAY:
        raise TooLarge("The JSON array is too large. Write one object on each line instead.")
    return _json(content, 1)


def _json(text: str, first_line: int) -> Any:
    with suppress(ValueError, RecursionError):
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            raise BadInput(
                f"Row {first_line + error.lineno - 1}, character {error.colno}: this is not JSON "
                f"({error.msg}). Each line should hold one whole object."
            ) from None
    raise BadInput(f"Row {first_line}: the JSON is nested too deeply or holds a huge number.")


def _parquet_objects(file: IO[bytes], size: int) -> Iterator[dict[str, Any]]:
    import pyarrow
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(file)
        about = parquet.metadata
        groups = map(about.row_group, range(about.num_row_groups))
        # Repeated values take no room in a group, so each cell counts as a byte more.
        cells = about.num_rows * about.num_columns
        check_growth(size, cells + sum(group.total_byte_size for group in groups))
        for batch in parquet.iter_batches(batch_size=1000):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise BadInput(f"The Parquet file cannot be read: {error}") from None
