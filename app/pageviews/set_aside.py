"""Beacons on which the worker failed. They are kept, shown to admins, and block nothing."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from app.accounts.sites import Site
from app.base.database import Connection
from app.base.logs import log
from app.base.text import storable
from app.pageviews.open_views import OpenView, close_views


class SetAside(BaseModel):
    view: UUID
    seq: int
    failed_at: datetime
    error: str


def put_aside(conn: Connection, view: OpenView, error: Exception) -> None:
    log.error("A beacon was set aside", view=view.view.hex, exc_info=error)
    conn.execute(
        """INSERT INTO set_aside (view, site_id, seq, started_at, reader, shard, device, country,
                                  ended, beacon, error)
           SELECT view, site_id, seq, started_at, reader, shard, device, country, ended, beacon, %s
           FROM open_views WHERE view = %s AND site_id = %s
           ON CONFLICT (view, site_id) DO UPDATE
           SET seq = excluded.seq, ended = excluded.ended, beacon = excluded.beacon,
               error = excluded.error, failed_at = now()
           WHERE excluded.seq >= set_aside.seq""",
        [storable(f"{type(error).__name__}: {error}"[:500]), view.view, view.site_id],
    )
    close_views(conn, view.site_id, [view])


def list_set_aside(conn: Connection, site: Site, limit: int = 100) -> list[SetAside]:
    query = "SELECT * FROM set_aside WHERE site_id = %s ORDER BY failed_at DESC LIMIT %s"
    rows = conn.execute(query, [site.id, limit])
    return [SetAside.model_validate(row, from_attributes=True) for row in rows]


def retry_set_aside(conn: Connection, site: Site) -> int:
    """Put them back in the inbox, as after an upgrade that mends the fault."""
    return conn.execute(
        """WITH taken AS (DELETE FROM set_aside WHERE site_id = %s RETURNING *)
           INSERT INTO inbox (view, site_id, seq, received_at, reader, shard, device, country,
                              ended, is_article, beacon)
           SELECT view, site_id, seq, started_at, reader, shard, device, country,
                  ended, true, beacon
           FROM taken""",
        [site.id],
    ).rowcount
