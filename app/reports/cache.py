"""Chunks as files on the local disk. Any file may be deleted at any time."""

import os
import secrets
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from app.base.database import Connection
from app.base.errors import Unavailable
from app.base.folders import data_dir

# A report that has listed a chunk may still be reading its file.
KEPT_SECONDS = 60


class ChunkGone(Exception):
    """It was merged after it was listed."""


@dataclass(frozen=True, slots=True)
class Chunk:
    id: str
    day: date
    row_count: int
    has_summaries: bool
    is_whole: bool
    """It was merged from all that its day had, and holds the columns that depend on the day."""
    is_settled: bool
    """It is whole, and still its day's only chunk."""


def list_chunks(conn: Connection, site_id: int, first: date, last: date) -> list[Chunk]:
    rows = conn.execute(
        """SELECT id::text, day, row_count, by_level IS NOT NULL AS has_summaries, whole,
                  whole AND count(*) OVER (PARTITION BY day) = 1 AS is_settled
           FROM fact_chunks WHERE site_id = %s AND day BETWEEN %s AND %s""",
        [site_id, first, last],
    )
    return [Chunk(*row) for row in rows]


def cache_folder() -> Path:
    return data_dir() / "facts"


def local_paths(chunks: Iterable[Chunk], layout: str) -> dict[str, str]:
    folder = str(cache_folder())
    # Plain strings: a year's worth of Path objects would cost as much as its query.
    return {chunk.id: f"{folder}/{chunk.id}.{layout}" for chunk in chunks}


def local_files(conn: Connection, chunks: Iterable[Chunk], layout: str) -> list[str]:
    """The chunks' files in one layout, fetched if need be."""
    paths = local_paths(chunks, layout)
    missing = {key for key, path in paths.items() if not os.access(path, os.F_OK)}
    if missing:
        _prune_now_and_then(conn)
        query = f"SELECT id::text, {layout} FROM fact_chunks WHERE id = ANY(%s::uuid[])"
        with conn.cursor(binary=True) as cursor:
            for key, content in cursor.stream(query, [list(missing)]):
                write_file(Path(paths[key]), content)
                missing.remove(key)
    if missing:
        raise ChunkGone
    return list(paths.values())


def discard(paths: Iterable[str]) -> None:
    for path in paths:
        Path(path).unlink(missing_ok=True)


def prune(conn: Connection) -> None:
    """Delete the files of chunks that were merged, or whose site was deleted."""
    files = list(cache_folder().glob("*.*"))
    known = {row.id for row in conn.execute("SELECT id::text FROM fact_chunks")} if files else ()
    for file in files:
        with suppress(FileNotFoundError):
            if file.stem not in known and file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()


_pruned_at: dict[Path, float] = defaultdict(float)


def _prune_now_and_then(conn: Connection) -> None:
    # A host that only serves reports has no worker to do it.
    if _pruned_at[cache_folder()] < time.time() - KEPT_SECONDS:
        _pruned_at[cache_folder()] = time.time()
        prune(conn)


def make_cache_folder() -> Path:
    folder = cache_folder()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def write_file(path: Path, content: bytes) -> None:
    try:
        draft = make_cache_folder() / f"{secrets.token_hex(16)}.part"
        draft.write_bytes(content)
        draft.replace(path)
    except FileNotFoundError:
        raise ChunkGone from None
    except OSError as error:
        raise Unavailable(
            f"Reports cannot write their cache in {path.parent}: {error.strerror}. "
            "Make room there, or set READGAUGE_DATA_DIR."
        ) from None
