"""Writes the whole installation to one file, as it was at one moment, while all goes on."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from app.base.database import Connection, connect, one
from app.base.errors import BadInput, Conflict
from app.base.files import written_whole
from app.base.logs import log
from app.base.ownership import MARK
from app.base.schema import check_known, current_revision
from app.operations.archive import BLOCK_BYTES, MANIFEST, Manifest, SavedTable
from app.operations.tables import other_tables, our_tables

# Salts would lead from a reader's hash to an address. The rest must not come back to life.
LEFT_OUT = ("salts", "sessions", "password_links", "login_attempts", "alembic_version")
# They swell while a snapshot is held, and never shrink by themselves.
QUEUES = ("inbox", "open_views")

Progress = Callable[[int, int], None]


def back_up(path: Path, *, replace: bool = False, progress: Progress = lambda *_: None) -> None:
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is no ordinary file. Name the backup's own file.")
    if path.exists() and not replace and not _is_backup(path):
        raise Conflict(f"{path} exists and is no backup. Choose another name, or pass --force.")
    with written_whole(path, mode=0o600) as file:
        _write(file, progress)
    with connect(autocommit=True) as conn:
        for table in our_tables(conn):
            if table.name in QUEUES:
                conn.execute(f"VACUUM (TRUNCATE, SKIP_LOCKED) {table.name}")


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and (zipfile.Path(path) / MANIFEST).exists()


def _write(file: IO[bytes], progress: Progress) -> None:
    with (
        connect() as conn,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out,
    ):
        manifest = _take_snapshot(conn)
        out.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        for done, table in enumerate(manifest.tables):
            progress(done, len(manifest.tables))
            with (
                out.open(table.member, "w", force_zip64=True) as member,
                io.BufferedWriter(member, BLOCK_BYTES) as buffered,
                conn.cursor().copy(f"COPY {table.with_columns} TO STDOUT (FORMAT binary)") as rows,
            ):
                buffered.writelines(rows)


def _take_snapshot(conn: Connection) -> Manifest:
    # No migration first: a backup is what one takes before an upgrade.
    if not (revision := current_revision(conn)):
        raise Conflict("This database holds no Readgauge. Check DATABASE_URL or the data folder.")
    check_known(revision)
    names = ", ".join(table.name for table in our_tables(conn) if not table.parent)
    if not names:
        raise Conflict(f"No table has the comment {MARK!r}. Was the database copied without them?")
    if others := other_tables(conn):
        log.warning(f"Tables without the comment {MARK!r} are left out", tables=others)
    conn.commit()
    # Locked before the snapshot is taken, so that no table or partition changes under it.
    conn.execute(
        f"""SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
            SET LOCAL statement_timeout = 0; SET LOCAL DateStyle = ISO;
            LOCK {names} IN ACCESS SHARE MODE"""
    )
    sequences = conn.execute(
        """SELECT quote_ident(sequencename), last_value FROM pg_sequences
           WHERE schemaname = current_schema() AND last_value IS NOT NULL AND obj_description(
               format('%%I.%%I', schemaname, sequencename)::regclass, 'pg_class') = %s""",
        [MARK],
    )
    return Manifest(
        revision=current_revision(conn) or revision,
        taken_at=one(conn, "SELECT now()").now,
        tables=[
            SavedTable.model_validate(table, from_attributes=True)
            for table in our_tables(conn)
            if not table.is_partitioned and table.name not in LEFT_OUT
        ],
        sequences=dict(sequences.fetchall()),
    )
