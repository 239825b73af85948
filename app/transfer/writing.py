"""Writes a table as CSV, JSON Lines or Parquet, a batch of rows at a time."""

import csv
import gzip
import io
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from app.base.errors import BadInput
from app.base.files import written_whole
from app.transfer.formulas import guard
from app.transfer.lists import write_names
from app.transfer.options import Format

BATCH_ROWS = 500
PARQUET_GROUP_BYTES = 16_000_000


@dataclass(frozen=True)
class Table:
    columns: Mapping[str, type]
    """Each of str, int, float, bool, date, datetime (with a zone) or list (of str)."""
    rows: Iterable[Sequence[Any]]
    """Read once. None is no data."""


def encode(table: Table, file_format: Format) -> Iterator[bytes]:
    return {Format.CSV: _csv, Format.JSONL: _json_lines, Format.PARQUET: _parquet}[file_format](
        table
    )


def write_table(table: Table, file_format: Format | None, output: Path | None) -> None:
    """For a command's `--format` and `--output`."""
    if output is None:
        if file_format is Format.PARQUET and sys.stdout.isatty():
            raise BadInput("Parquet is not text. Name a file with --output.")
        sys.stdout.buffer.writelines(encode(table, file_format or Format.CSV))
        sys.stdout.buffer.flush()
        return
    chunks = encode(table, file_format or _format_of(output))
    is_packed = output.suffix.lower() == ".gz"
    with (
        written_whole(output) as file,
        gzip.GzipFile("", "wb", 6, file) if is_packed else nullcontext(file) as target,
    ):
        target.writelines(chunks)


def _format_of(path: Path) -> Format:
    ending = path.name.lower().removesuffix(".gz").rpartition(".")[2]
    if ending in ("xlsx", "xls"):
        raise BadInput("Workbooks cannot be written. Spreadsheets open a file ending in .csv.")
    if ending in ("jsonl", "ndjson", "json"):
        return Format.JSONL
    return Format.PARQUET if ending == "parquet" else Format.CSV


def _batches(
    table: Table, converters: Mapping[type, Callable[[Any], Any]]
) -> Iterator[list[Sequence[Any]]]:
    """Batches of rows as columns, with the converter of each one's type applied."""
    rows = iter(table.rows)
    while batch := list(islice(rows, BATCH_ROWS)):
        yield [
            _converted(values, kind, converters[kind]) if kind in converters else values
            for kind, values in zip(table.columns.values(), zip(*batch, strict=True), strict=True)
        ]


def _converted(values: Sequence[Any], kind: type, convert: Callable[[Any], Any]) -> list[Any]:
    if kind in (str, date, bool):
        # Most such columns repeat a few values.
        known = {value: convert(value) for value in set(values) if value is not None}
        return list(map(known.get, values))
    return [None if value is None else convert(value) for value in values]


def _finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


_AS_JSON: dict[type, Callable[[Any], Any]] = {
    float: _finite,
    date: date.isoformat,
    datetime: datetime.isoformat,
}
_AS_CSV: dict[type, Callable[[Any], Any]] = {
    **_AS_JSON,
    str: guard,
    bool: int,
    list: lambda names: guard(write_names(names)),
}


def _csv(table: Table) -> Iterator[bytes]:
    def lines(rows: Iterable[Iterable[Any]]) -> bytes:
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return text.getvalue().encode()

    yield lines([map(guard, table.columns)])
    for columns in _batches(table, _AS_CSV):
        yield lines(zip(*columns, strict=True))


def _json_lines(table: Table) -> Iterator[bytes]:
    dump = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    for columns in _batches(table, _AS_JSON):
        rows = zip(*columns, strict=True)
        yield "".join(
            dump(dict(zip(table.columns, row, strict=True))) + "\n" for row in rows
        ).encode()


class _Outbox(io.RawIOBase):
    """A file whose content is taken away as it is written."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def _parquet(table: Table) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.parquet

    types = {
        str: pa.string(),
        int: pa.int64(),
        float: pa.float64(),
        bool: pa.bool_(),
        date: pa.date32(),
        datetime: pa.timestamp("us", "UTC"),
        list: pa.list_(pa.string()),
    }
    schema = pa.schema([(name, types[kind]) for name, kind in table.columns.items()])
    outbox, group, size = _Outbox(), [], 0
    with pyarrow.parquet.ParquetWriter(outbox, schema, compression="zstd") as writer:
        for columns in _batches(table, {float: _finite}):
            group.append(pa.record_batch(columns, schema=schema))
            size += group[-1].nbytes
            if size >= PARQUET_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
                yield outbox.take()
        if group:
            writer.write_table(pa.Table.from_batches(group))
    yield outbox.take()
