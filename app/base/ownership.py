"""Tells Readgauge's tables, functions and types from whatever else the database holds."""

from typing import NamedTuple

from app.base.database import Connection

MARK = "Readgauge"
"""The comment on every object that a migration has created."""


class SchemaObject(NamedTuple):
    kind: str
    identity: str
    """Its name, quoted for SQL."""
    is_ours: bool


def schema_objects(conn: Connection) -> set[SchemaObject]:
    rows = conn.execute(
        """SELECT found.type, found.identity, coalesce(description = %s, false)
           FROM pg_depend
           JOIN pg_namespace ON pg_namespace.oid = refobjid AND nspname = current_schema()
           CROSS JOIN pg_identify_object(classid, objid, 0) AS found
           LEFT JOIN pg_description
                ON (classoid, objoid, pg_description.objsubid) = (classid, objid, 0)
           WHERE refclassid = 'pg_namespace'::regclass""",
        [MARK],
    )
    return {SchemaObject(*row) for row in rows}


def mark_new_objects(conn: Connection, before: set[SchemaObject]) -> None:
    known = {found.identity for found in before}
    for found in schema_objects(conn):
        if found.identity not in known:
            conn.execute(f"COMMENT ON {found.kind} {found.identity} IS '{MARK}'")


def drop_our_objects(conn: Connection) -> None:
    # Tables first, since their sequences can only go with them.
    for found in sorted(schema_objects(conn), key=lambda found: found.kind != "table"):
        if found.is_ours:
            conn.execute(f"DROP {found.kind} IF EXISTS {found.identity} CASCADE")
