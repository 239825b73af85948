"""A whole chunk's facts as plain arrays in the local cache, which need no decoding to be read."""

import io
import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.reports.cache import Chunk, ChunkGone, discard, local_paths, write_file
from app.reports.engine import Statement
from app.reports.layouts import BASIC_SUMS, CELL, FACTS, REGIONS, Form

CODED = (
    *("day", "quarter", "article", "kind", "device", "source", "level"),
    *("referrer_host", "campaign", "country", "segments"),
)
"""Each is stored as positions in the chunk's list of its values."""
FLAGS = ("shallow", "read", "complete", "finished", "followed", "went_on")
"""The low bits of `outcome`. The standing is above them."""
AMOUNTS = ("dwell_ms", "engaged_ms", "read_share", "reading_ratio")
MATRICES = {"amounts": AMOUNTS, "regions": (*REGIONS, "interactions")}
KEPT_CONTENTS = 2000

# The reports of one page would otherwise all unpack the same chunks.
_unpacking = threading.Lock()


@dataclass(frozen=True)
class Contents:
    """Of a file of two Arrow streams: the columns, and then the values of the coded ones."""

    size: int
    row_count: int
    places: dict[str, tuple[tuple[int, ...], np.dtype[Any], int]]
    """Each column's shape, type and offset. Arrow would work them out again for every report."""
    values: dict[str, Any]


class Unpacked:
    """The columns of a file, which stays mapped while any of them is in use."""

    def __init__(self, path: str) -> None:
        self._contents = contents = contents_of(path)
        self.row_count = contents.row_count
        with _reading(path), io.FileIO(path) as file:
            self._mapped = mmap.mmap(file.fileno(), contents.size, access=mmap.ACCESS_READ)

    def __getitem__(self, name: str) -> NDArray[Any]:
        shape, dtype, offset = self._contents.places[name]
        return np.ndarray(shape, dtype, self._mapped, offset)

    def decoded(self, name: str, rows: NDArray[Any]) -> NDArray[Any]:
        return self._contents.values[name].to_numpy()[self[name][rows]]

    def standings(self, rows: NDArray[Any]) -> NDArray[Any]:
        return self["outcome"][rows] >> len(FLAGS)


def unpacked_files(made: Statement, chunks: list[Chunk]) -> list[str]:
    paths = local_paths(chunks, "arrays")
    for chunk in chunks:
        if not os.access(path := paths[chunk.id], os.F_OK):
            with _unpacking:
                if not os.access(path, os.F_OK):
                    write_file(Path(path), _unpack(made, chunk))
                    _release_memory()
                    if chunk.is_settled:
                        # Few reports will want the Parquet again.
                        discard(local_paths([chunk], FACTS).values())
    return list(paths.values())


@lru_cache(KEPT_CONTENTS)
def contents_of(path: str) -> Contents:
    import pyarrow as pa

    with _reading(path), pa.memory_map(path) as file:
        start = file.read_buffer(1).address
        file.seek(0)
        (columns,) = pa.ipc.open_stream(file)
        # A copy, or the file would stay mapped.
        (lists,) = pa.ipc.open_stream(file.read())
        places = {}
        for name, column in zip(columns.column_names, columns.columns, strict=True):
            is_matrix = name in MATRICES
            array = (column.values if is_matrix else column).to_numpy()
            shape = (len(column), column.type.list_size) if is_matrix else array.shape
            places[name] = (shape, array.dtype, array.ctypes.data - start)
        values = {name: lists.column(name).values for name in CODED}
        return Contents(file.size(), columns.num_rows, places, values)


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        discard([path])
        raise ChunkGone from error


def _release_memory() -> None:
    """Arrow would keep several times a large day's size, for each thread that ever unpacked one."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()


def _unpack(made: Statement, chunk: Chunk) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    bits = (f"{2**bit} * {BASIC_SUMS[name]}" for bit, name in enumerate(FLAGS))
    plain = {
        "outcome": f"({2 ** len(FLAGS)} * standing::SMALLINT + {' + '.join(bits)})::UTINYINT",
        "cell": f"({CELL})::USMALLINT",
        "started_ms": "started_ms",
        "id_prefix": "id_prefix",
        "reader_number": "coalesce(reader_number, 0)",
    }
    wanted = plain | {name: Form.NETTED.column(name) for name in CODED}
    wanted |= {name: name for names in MATRICES.values() for name in names}
    listed = ", ".join(f"{sql} AS {name}" for name, sql in wanted.items())
    facts = made.arrow(f"SELECT {listed} FROM {made.read([chunk])}")
    columns, values = {name: facts[name].to_numpy() for name in plain}, {}
    for name, parts in MATRICES.items():
        matrix = np.stack([facts[part].to_numpy() for part in parts], axis=1)
        columns[name] = pa.FixedSizeListArray.from_arrays(matrix.ravel(), len(parts))
    for name in CODED:
        coded = pc.dictionary_encode(facts[name].combine_chunks(), "encode")
        columns[name] = coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary)))
        values[name] = pa.ListArray.from_arrays([0, len(coded.dictionary)], coded.dictionary)
    file = pa.BufferOutputStream()
    for batch in (pa.record_batch(columns), pa.record_batch(values)):
        with pa.ipc.new_stream(file, batch.schema) as stream:
            stream.write(batch)
    return file.getvalue()
