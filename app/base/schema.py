"""Brings the database's schema up to date."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from psycopg import errors

from app.base.database import Connection, Lock, connect, lock, one
from app.base.errors import Conflict
from app.base.logs import log
from app.base.ownership import mark_new_objects, schema_objects

# Inside `app` once it is installed, and beside it in a checkout.
MIGRATIONS = next(
    folder / "migrations" for folder in Path(__file__).parents if (folder / "migrations").is_dir()
)


def known_revisions() -> list[str]:
    """Oldest first. Read from the file names, since loading Alembic would slow every start."""
    names = (entry.name for entry in (MIGRATIONS / "versions").iterdir())
    return sorted(name.partition("_")[0] for name in names if name[0].isdigit())


def current_revision(conn: Connection) -> str | None:
    # Not to_regclass, whose cache may miss a table that was created while we waited for a lock.
    query = """SELECT EXISTS (SELECT FROM pg_tables WHERE tablename = 'alembic_version'
                              AND schemaname = current_schema())"""
    if not one(conn, query).exists:
        return None
    row = conn.execute("SELECT version_num FROM alembic_version").fetchone()
    return row and row.version_num


def check_known(revision: str, holder: str = "database") -> None:
    if not (len(revision) == 4 and revision.isdecimal()):
        raise Conflict(f"The {holder} is another program's: its schema is called {revision!r}.")
    if revision not in known_revisions():
        raise Conflict(
            f"The {holder} is from a newer release (schema {revision}; this one knows "
            f"{known_revisions()[-1]}). Upgrade Readgauge."
        )


def migrate(target: str | None = None) -> None:
    """Apply the missing migrations up to `target`, or all, in one transaction."""
    target = target or known_revisions()[-1]
    with connect() as conn:
        if current_revision(conn) == target:
            return
    with changing_schema() as (conn, upgrade):
        # Of two processes that start together, the second now finds nothing to do.
        current = current_revision(conn)
        if current is None:
            log.info("Creating an empty database")
        elif current != target:
            check_known(current)
            log.info("Upgrading the database", schema=current, to=target)
        upgrade(target)


@contextmanager
def changing_schema() -> Iterator[tuple[Connection, Callable[[str], None]]]:
    """A transaction that excludes other migrations, and a function that upgrades within it."""
    from alembic import command, config
    from sqlalchemy import NullPool, create_engine

    with _plain_errors(), connect() as conn:
        if (encoding := conn.info.parameter_status("server_encoding")) != "UTF8":
            raise Conflict(f"The database's encoding is {encoding}. Create it with ENCODING UTF8.")
        engine = create_engine("postgresql+psycopg://", creator=lambda: conn, poolclass=NullPool)
        with engine.begin() as connection:
            lock(conn, Lock.MIGRATION)
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))

            def upgrade(target: str) -> None:
                before = schema_objects(conn)
                command.upgrade(alembic, target)
                mark_new_objects(conn, before)

            yield conn, upgrade


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Takes errors out of SQLAlchemy's wrapping, and explains those that come of a wrong URL."""
    from sqlalchemy.exc import DBAPIError

    try:
        try:
            yield
        except DBAPIError as error:
            raise error.orig or error from None
    except errors.DuplicateTable as error:
        cause = error.diag.message_primary
        raise Conflict(f"Another program uses this database: {cause}. Take an empty one.") from None
    except (errors.InsufficientPrivilege, errors.InvalidSchemaName) as error:
        cause = error.diag.message_primary
        raise Conflict(f"The user in DATABASE_URL must own the database: {cause}.") from None
