"""Replaces the installation by a backup, in one transaction: wholly or not at all."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
from pydantic import ValidationError

from app.base.database import Connection, one
from app.base.errors import BadInput, Conflict
from app.base.ownership import drop_our_objects
from app.base.schema import changing_schema, check_known, current_revision, known_revisions
from app.operations.archive import BLOCK_BYTES, MANIFEST, Manifest, SavedTable
from app.operations.backup import Progress
from app.operations.tables import our_tables
from app.operations.workers import pause_counting

# For a lock. Well under the second after which PostgreSQL ends a deadlock, perhaps at the
# other side's cost.
FIRST_WAIT_MS = 100
LONGEST_WAIT_MS = 60_000


def restore(path: Path, *, replace: bool = False, progress: Progress = lambda *_: None) -> Manifest:
    """A backup from an older release is loaded into that release's schema, and then migrated."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            check_known(manifest.revision, "backup")
            wait_ms = FIRST_WAIT_MS
            while True:
                try:
                    _replace_all(archive, manifest, replace, progress, wait_ms)
                    return manifest
                except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
                    # A request or a job of a running `serve` was in the way, and now goes through.
                    wait_ms = min(wait_ms * 3 // 2, LONGEST_WAIT_MS)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValidationError,
        psycopg.DataError,
        psycopg.IntegrityError,
    ) as error:
        cause = str(error).partition("\n")[0]
        raise BadInput(
            f"{path} is damaged, or no backup of Readgauge ({cause}). Nothing changed."
        ) from error


def _replace_all(
    archive: zipfile.ZipFile, manifest: Manifest, replace: bool, progress: Progress, wait_ms: int
) -> None:
    with changing_schema() as (conn, upgrade):
        conn.execute("SET LOCAL statement_timeout = 0; SET LOCAL maintenance_work_mem = '256MB'")
        pause_counting(conn)
        if not replace:
            _refuse_to_overwrite(conn)
        _lock_all(conn, wait_ms)
        drop_our_objects(conn)
        if foreign := current_revision(conn):
            raise Conflict(f"Another program uses this database: it has a schema {foreign!r}.")
        upgrade(manifest.revision)
        present = {table.name for table in our_tables(conn)}
        with _references_checked_afterwards(conn):
            for done, table in enumerate(manifest.tables):
                progress(done, len(manifest.tables))
                _load(conn, archive, table, is_present=table.name in present)
        for name, value in manifest.sequences.items():
            conn.execute("SELECT setval(%s, %s)", [name, value])
        upgrade(known_revisions()[-1])
        # Rough statistics, for the first queries. Autovacuum soon gathers fine ones.
        conn.execute("SET LOCAL default_statistics_target = 5")
        conn.execute("ANALYZE " + ", ".join(t.name for t in our_tables(conn) if not t.parent))


def _lock_all(conn: Connection, wait_ms: int) -> None:
    """In one short step. Taken as tables are dropped, the locks would deadlock with requests."""
    # Sites first, since nearly every request and job starts there.
    names = sorted((t.name for t in our_tables(conn) if not t.parent), key="sites".__ne__)
    if names:
        conn.execute(
            f"SET LOCAL lock_timeout = {wait_ms}; LOCK {', '.join(names)}; RESET lock_timeout"
        )


def _refuse_to_overwrite(conn: Connection) -> None:
    if not any(table.name == "sites" for table in our_tables(conn)):
        return
    conn.execute("LOCK sites, users IN SHARE MODE")
    held = one(
        conn, "SELECT (SELECT count(*) FROM sites) sites, (SELECT count(*) FROM users) users"
    )
    if held.sites or held.users:
        raise Conflict(
            f"This database is in use (sites: {held.sites}, users: {held.users}). To replace all "
            "that it holds by the backup, pass --force."
        )


@contextmanager
def _references_checked_afterwards(conn: Connection) -> Iterator[None]:
    """So that tables load in any order, and each foreign key is checked in one pass."""
    keys = conn.execute(
        """SELECT conrelid::regclass::text AS owner, quote_ident(conname) AS name,
                  pg_get_constraintdef(oid) AS definition
           FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
             AND conrelid = ANY(%s::regclass[])""",
        [[table.name for table in our_tables(conn)]],
    ).fetchall()
    for key in keys:
        conn.execute(f"ALTER TABLE {key.owner} DROP CONSTRAINT {key.name}")
    yield
    for key in keys:
        conn.execute(f"ALTER TABLE {key.owner} ADD CONSTRAINT {key.name} {key.definition}")


def _load(conn: Connection, archive: zipfile.ZipFile, table: SavedTable, is_present: bool) -> None:
    if is_present:
        # The backup holds whatever a migration or a trigger has put there.
        conn.execute(f"DELETE FROM {table.name}; ALTER TABLE {table.name} DISABLE TRIGGER USER")
    elif table.parent:
        conn.execute(f"CREATE TABLE {table.name} (LIKE {table.parent} INCLUDING DEFAULTS)")
    else:
        raise KeyError(table.name)
    with (
        archive.open(table.member) as member,
        conn.cursor().copy(f"COPY {table.with_columns} FROM STDIN (FORMAT binary, FREEZE)") as rows,
    ):
        shutil.copyfileobj(member, rows, BLOCK_BYTES)
    if is_present:
        conn.execute(f"ALTER TABLE {table.name} ENABLE TRIGGER USER")
    else:
        # Attached when it is full, so that its indexes are built in one pass.
        conn.execute(f"ALTER TABLE {table.parent} ATTACH PARTITION {table.name} {table.bounds}")
