"""The embedded DuckDB that reads the chunks."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import date
from functools import cache
from itertools import count
from os.path import exists
from typing import Any, TypeVar

from app.base.database import Connection
from app.base.errors import Unavailable
from app.reports.cache import Chunk, ChunkGone, discard, list_chunks, local_files
from app.reports.facts import FACT_COLUMNS
from app.reports.layouts import FACTS

Result = TypeVar("Result")

MEMORY_LIMIT = "512MB"
BACKGROUND_BYTES, BACKGROUND_BYTES_A_ROW = 128_000_000, 50
ATTEMPTS = 8


def _open(spill_folder: str, **settings: Any) -> Any:
    import duckdb

    return duckdb.connect(
        config={
            "temp_directory": spill_folder,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": False,
            # The files are small and local: handing reads to other threads costs more than they do.
            "async_threads": 0,
            "read_ahead_depth": 0,
            **settings,
        }
    )


def _spill_folder() -> tempfile.TemporaryDirectory[str]:
    """Databases that shared a folder would overwrite each other's spilled pages."""
    return tempfile.TemporaryDirectory(prefix="readgauge-", ignore_cleanup_errors=True)


@cache
def _database() -> tuple[Any, object]:
    """Without `parquet_metadata_cache`, which would remember every chunk that ever was."""
    spill = _spill_folder()
    return _open(spill.name, memory_limit=MEMORY_LIMIT), spill


def start_engine() -> None:
    """Load now what the first report would wait for."""
    import pyarrow.compute

    with _database()[0].cursor() as cursor:
        cursor.register("few", pyarrow.table({"number": pyarrow.compute.unique([1])}))
        cursor.execute("FROM few WHERE number = $1", [1]).fetchnumpy()


def for_reports(chunks: list[Chunk]) -> Any:
    return _database()[0].cursor()


@contextmanager
def in_background(chunks: list[Chunk]) -> Iterator[Any]:
    """A database for one job, which leaves the other cores and most memory to the collector."""
    limit = max(BACKGROUND_BYTES, BACKGROUND_BYTES_A_ROW * sum(chunk.row_count for chunk in chunks))
    with _spill_folder() as spill, _open(spill, threads=1, memory_limit=f"{limit}B") as database:
        yield database


Engine = Callable[[list[Chunk]], AbstractContextManager[Any]]


class Statement:
    """One statement in the making, with the values and files that it binds."""

    def __init__(self, conn: Connection, cursor: Any) -> None:
        self._conn, self._cursor = conn, cursor
        self._values: dict[str, Any] = {}
        self._numbers = count()
        self.files: list[str] = []

    def bind(self, value: Any) -> str:
        name = f"v{len(self._values)}"
        self._values[name] = value
        return f"${name}"

    def table(self, columns: dict[str, Any]) -> str:
        """Arrays under a name. Bound as lists, they would be converted one value at a time."""
        import pyarrow

        name = f"table_{next(self._numbers)}"
        self._cursor.register(name, pyarrow.table(columns))
        return name

    def read(self, chunks: list[Chunk], layout: str = FACTS) -> str:
        files = local_files(self._conn, chunks, layout)
        self.files += files
        return f"read_parquet({self.bind(files)}, hive_partitioning = false)"

    def read_mixed(self, chunks: list[Chunk]) -> str:
        """The columns that every chunk of facts has, merged or not."""
        return f"(SELECT {FACT_COLUMNS} FROM {self.read(chunks)})"

    def run(self, sql: str) -> Any:
        values, self._values = self._values, {}
        return self._cursor.execute(sql, values)

    def arrow(self, sql: str) -> Any:
        values, self._values = self._values, {}
        return self._cursor.sql(sql, params=values).to_arrow_table()


@contextmanager
def _statement(conn: Connection, opened: AbstractContextManager[Any]) -> Iterator[Statement]:
    import duckdb

    with opened as cursor:
        made = Statement(conn, cursor)
        try:
            yield made
        except duckdb.OutOfMemoryException:
            raise Unavailable("Reports are short of memory. Ask again, or for less.") from None
        except duckdb.Error as error:
            # A file vanished, or a crash left it damaged, which may show as any kind of error.
            if not isinstance(error, duckdb.IOException) or all(map(exists, made.files)):
                discard(made.files)
            raise ChunkGone from error


def over_chunks(
    conn: Connection,
    site_id: int,
    first: date,
    last: date,
    ask: Callable[[Statement, list[Chunk]], Result],
    engine: Engine = for_reports,
) -> Result | None:
    """`ask` on the days' chunks as they were at one moment; None if there are none."""
    for _ in range(ATTEMPTS):
        if not (chunks := list_chunks(conn, site_id, first, last)):
            return None
        try:
            with _statement(conn, engine(chunks)) as made:
                return ask(made, chunks)
        except ChunkGone as error:
            cause = error.__cause__
    raise Unavailable(f"The facts cannot be read: {cause or 'they change too fast'}") from cause
