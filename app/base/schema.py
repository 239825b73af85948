"""Brings the database's schema up to date."""

from importlib.resources import files

from app.base.database import Connection, connect, one
from app.base.errors import Conflict
from app.base.logs import log

MIGRATIONS = files("app.migrations")


def known_revisions() -> list[str]:
    """Oldest first. Read from the file names, since loading Alembic would slow every start."""
    names = (entry.name for entry in (MIGRATIONS / "versions").iterdir())
    return sorted(name.partition("_")[0] for name in names if name[0].isdigit())


def current_revision(conn: Connection) -> str | None:
    if one(conn, "SELECT to_regclass('alembic_version') AS name").name is None:
        return None
    row = conn.execute("SELECT version_num FROM alembic_version").fetchone()
    return row and row.version_num


def migrate(target: str | None = None) -> None:
    """Apply the missing migrations up to `target`, or all, in one transaction."""
    known = known_revisions()
    target = target or known[-1]
    with connect() as conn:
        current = current_revision(conn)
    if current == target:
        return
    if current and current not in known:
        raise Conflict(
            f"The database is from a newer release (schema {current}; this one knows "
            f"{known[-1]}). Upgrade Readgauge."
        )
    if current:
        log.info("Upgrading the database", schema=current, to=target)
    else:
        log.info("Creating an empty database")

    from alembic import command, config

    alembic = config.Config()
    alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(alembic, target)
