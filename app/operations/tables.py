"""Reads our tables from the catalogue, so that no feature has to list its own for upkeep."""

from typing import NamedTuple

from app.base.database import Connection
from app.base.ownership import MARK


class Table(NamedTuple):
    """Names are quoted for SQL."""

    name: str
    columns: list[str]
    is_partitioned: bool
    parent: str | None
    """Of a partition."""
    bounds: str | None


def our_tables(conn: Connection) -> list[Table]:
    """Partitions included. A partitioned table has no rows of its own."""
    rows = conn.execute(
        """SELECT quote_ident(relname) AS name,
                  ARRAY(SELECT quote_ident(attname) FROM pg_attribute
                        WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
                          AND attgenerated = '' ORDER BY attnum),
                  relkind = 'p', inhparent::regclass::text, pg_get_expr(relpartbound, pg_class.oid)
           FROM pg_class
           JOIN pg_namespace ON pg_namespace.oid = relnamespace AND nspname = current_schema()
           LEFT JOIN pg_inherits ON inhrelid = pg_class.oid
           WHERE relkind IN ('r', 'p')
             AND obj_description(coalesce(inhparent, pg_class.oid), 'pg_class') = %s
           ORDER BY name""",
        [MARK],
    )
    return [Table(*row) for row in rows]


def other_tables(conn: Connection) -> list[str]:
    rows = conn.execute(
        "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema()"
    )
    return sorted({name for (name,) in rows} - {table.name for table in our_tables(conn)})


def tables_with(conn: Connection, column: str) -> list[Table]:
    """Without partitions, which their parents stand for."""
    return [table for table in our_tables(conn) if column in table.columns and not table.parent]
