"""Deletes a site: at once for all who ask, and then its views in the background."""

from app.accounts.sites import Site
from app.base.database import Connection, one, transaction
from app.base.jobs import defer
from app.operations.tables import our_tables
from app.operations.workers import pause_counting

BATCH_ROWS = 50_000
# Collectors notice within a second or two that a site is gone.
PURGE_DELAY_SECONDS = 10


def delete_site(conn: Connection, site: Site) -> None:
    pause_counting(conn)
    conn.execute(
        """DELETE FROM users WHERE NOT is_owner
           AND ARRAY(SELECT site_id FROM memberships WHERE user_id = id) = ARRAY[%s::int]""",
        [site.id],
    )
    conn.execute("DELETE FROM sites WHERE id = %s", [site.id])
    conn.execute(
        "DELETE FROM procrastinate_jobs WHERE status <> 'doing' AND args ->> 'site_id' = %s",
        [str(site.id)],
    )
    defer(conn, "operations.purge_site", site_id=site.id, delay_seconds=PURGE_DELAY_SECONDS)


def purge_site(site_id: int) -> None:
    """Delete a deleted site's rows from the tables that are too busy for a foreign key."""
    with transaction() as conn:
        tables = [t for t in our_tables(conn) if "site_id" in t.columns and not t.is_partitioned]
    for table in tables:
        while _purge_batch(site_id, table.name):
            pass


def _purge_batch(site_id: int, table: str) -> int:
    with transaction() as conn:
        # Asked each time, since a restore may bring the site back while its rows are going.
        if one(conn, "SELECT count(*) FROM sites WHERE id = %s", [site_id]).count:
            return 0
        return conn.execute(
            f"""DELETE FROM {table} WHERE ctid = ANY(ARRAY(
                SELECT ctid FROM {table} WHERE site_id = %s LIMIT %s))""",
            [site_id, BATCH_ROWS],
        ).rowcount
