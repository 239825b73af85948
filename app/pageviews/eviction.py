"""Ends the sessions of collectors and workers that froze, or were cut off, in mid-write."""

from app.base.database import Connection, Lock
from app.base.logs import log
from app.collect import inbox


def evict_stalled(conn: Connection, seconds: float) -> None:
    """Such a session would keep its shards, or keep the inbox from being vacuumed, for hours.

    PostgreSQL's own timeouts do not end one that stopped within a message or a result.
    """
    rows = conn.execute(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
           WHERE datname = current_database() AND usename = current_user
             AND wait_event_type = 'Client' AND xact_start IS NOT NULL
             AND state_change < now() - make_interval(secs => %s)
             AND (query = %s OR pid IN (SELECT pid FROM pg_locks
                                        WHERE locktype = 'advisory' AND classid = %s))""",
        [seconds, inbox.COPY, int(Lock.INBOX_SHARD)],
    )
    if rows.rowcount:
        log.warning("Stalled database sessions were ended", sessions=rows.rowcount)
