"""Merges a day's chunks, cancels the pairs in them, and summarises the result."""

import tempfile
from datetime import date, datetime
from pathlib import Path

from app.base.database import Connection, one, transaction
from app.reports.cache import Chunk, make_cache_folder
from app.reports.engine import Statement, in_background, over_chunks
from app.reports.facts import COLUMNS
from app.reports.layouts import FACTS, LEVEL_SUMS, SUMMARIES, Form
from app.reports.onward import with_onward

COMPACT_DAY_JOB = "reports.compact_day"
# Below this, the facts are scanned as quickly as a summary is read.
SUMMARISED_FROM_ROWS = 100_000
ALWAYS_MERGED_ROWS = 5000
QUIET_MINUTES = 5
GROWTH = 3
# A tenth larger than with zstd and long dictionaries, and a quarter quicker to scan.
PARQUET_OPTIONS = """FORMAT parquet, PARQUET_VERSION v2, COMPRESSION lz4,
                     DICTIONARY_SIZE_LIMIT 4000, WRITE_BLOOM_FILTER false"""


def compact_all() -> None:
    """Settle the days that have gone quiet, and tidy the others."""
    with transaction() as conn:
        days = conn.execute(
            """SELECT site_id, day, max(created_at) < now() - %s * interval '1 minute' AS is_quiet
               FROM fact_chunks GROUP BY site_id, day
               HAVING count(*) > 1 OR NOT bool_and(whole) ORDER BY day DESC""",
            [QUIET_MINUTES],
        ).fetchall()
    for site_id, day, is_quiet in days:
        compact_day(site_id, day, settle=is_quiet)


def settle_site(site_id: int) -> None:
    """Merge each day into one chunk now. For use after many views were written at once."""
    with transaction() as conn:
        query = "SELECT DISTINCT day FROM fact_chunks WHERE site_id = %s"
        days = conn.execute(query, [site_id]).fetchall()
    for (day,) in days:
        compact_day(site_id, day, settle=True)


def compact_day(site_id: int, day: date, *, settle: bool) -> None:
    """Without `settle`, a large chunk is rewritten only once the small ones have caught up."""

    def merge(made: Statement, chunks: list[Chunk]) -> None:
        chosen = chunks if settle else _smallest(chunks)
        if not chunks[0].is_settled and (settle or len(chosen) > 1):
            is_whole = len(chosen) == len(chunks)
            _replace(conn, site_id, chosen, is_whole, *_merged(made, chosen, is_whole))

    with transaction() as conn:
        over_chunks(conn, site_id, day, day, merge, in_background)


def _smallest(chunks: list[Chunk]) -> list[Chunk]:
    chosen: list[Chunk] = []
    rows = 0
    for chunk in sorted(chunks, key=lambda chunk: chunk.row_count):
        if chosen and chunk.row_count > max(ALWAYS_MERGED_ROWS, GROWTH * rows):
            break
        chosen.append(chunk)
        rows += chunk.row_count
    return chosen


def _merged(made: Statement, chunks: list[Chunk], is_whole: bool) -> tuple[int, dict[str, bytes]]:
    """The number of rows, and the file of each layout."""
    columns = ", ".join(COLUMNS)
    made.run(
        f"""CREATE TEMP TABLE netted AS
            SELECT sum(views) AS weight, {columns} FROM {made.read_mixed(chunks)}
            GROUP BY ALL HAVING weight <> 0"""
    )
    # Twin rows stay apart, so that a weight is always 1 or -1.
    net = f"""(SELECT sign(weight)::TINYINT AS views, {columns},
                      unnest(range(abs(weight)::BIGINT)) AS twin FROM netted)"""
    if is_whole:
        # Numbered from 1, a day's readers can be counted in a bitmap.
        rows = f"""SELECT * EXCLUDE (twin), CASE WHEN reader IS NOT NULL
                       THEN dense_rank() OVER (ORDER BY reader)::INTEGER END AS reader_number
                   FROM {with_onward(net)}"""
    else:
        rows = f"""SELECT * EXCLUDE (twin), 0::TINYINT AS followed, 0::TINYINT AS went_on
                   FROM {net}"""
    with tempfile.TemporaryDirectory(dir=make_cache_folder()) as folder:

        def write(layout: str, select: str) -> int:
            target = made.bind(f"{folder}/{layout}")
            return made.run(f"COPY ({select}) TO {target} ({PARQUET_OPTIONS})").fetchone()[0]

        row_count = write(FACTS, f"{rows} ORDER BY article, started_ms")
        for summary in SUMMARIES if row_count >= SUMMARISED_FROM_ROWS else ():
            keys = ", ".join(f"{Form.WEIGHTED.column(key)} AS {key}" for key in summary.dimensions)
            sums = ", ".join(
                f"{Form.WEIGHTED.sum_of(name)}::{'DOUBLE' if name in LEVEL_SUMS else 'BIGINT'} "
                f"AS {name}"
                for name in summary.sums
            )
            facts = f"read_parquet({made.bind(f'{folder}/{FACTS}')}, hive_partitioning = false)"
            write(summary.name, f"SELECT {keys}, {sums} FROM {facts} GROUP BY ALL ORDER BY ALL")
        return row_count, {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def _replace(
    conn: Connection,
    site_id: int,
    chunks: list[Chunk],
    is_whole: bool,
    row_count: int,
    files: dict[str, bytes],
) -> None:
    """Does nothing if another worker has taken any of the chunks."""
    ids = [chunk.id for chunk in chunks]
    # The site first, as deleting it does.
    conn.execute("SELECT FROM sites WHERE id = %s FOR KEY SHARE", [site_id])
    taken, written_at = one(
        conn,
        """SELECT count(*), max(created_at) FROM (
               SELECT created_at FROM fact_chunks WHERE id = ANY(%s::uuid[])
               FOR UPDATE SKIP LOCKED) AS locked""",
        [ids],
    )
    if taken < len(ids):
        return
    conn.execute("DELETE FROM fact_chunks WHERE id = ANY(%s::uuid[])", [ids])
    if row_count:
        store_merged(conn, site_id, chunks[0].day, row_count, files, is_whole, written_at)


def store_merged(
    conn: Connection,
    site_id: int,
    day: date,
    row_count: int,
    files: dict[str, bytes],
    is_whole: bool = True,
    written_at: datetime | None = None,
) -> None:
    conn.execute(
        f"""INSERT INTO fact_chunks (site_id, day, created_at, row_count, whole, {", ".join(files)})
            VALUES (%s, %s, coalesce(%s, now()), %s, %s{", %b" * len(files)})""",
        [site_id, day, written_at, row_count, is_whole, *files.values()],
    )
