"""Puts back the jobs that were cut off by a killed worker or a lost connection."""

from collections.abc import Collection

from app.base.database import Connection, one
from app.base.logs import log

HEARTBEAT_SECONDS = 5
STALLED_SECONDS = 30
# A job that kills its worker, say by running out of memory, must not do so for ever.
MAX_ATTEMPTS = 5
FAILED_KEPT_DAYS = 14


def retry_stalled_jobs(conn: Connection, ended: Collection[tuple[int, int]] = ()) -> None:
    """`ended` holds the id and attempt of runs that this process knows to be over."""
    rows = conn.execute(
        """UPDATE procrastinate_jobs job
           SET attempts = attempts + 1,
               status = CASE WHEN attempts < %s THEN 'todo' ELSE 'failed' END
                        ::procrastinate_job_status
           WHERE status = 'doing' AND (
               (id, attempts) IN (SELECT * FROM unnest(%s::bigint[], %s::int[]))
               OR NOT EXISTS (
                   SELECT FROM procrastinate_workers
                   WHERE id = job.worker_id AND last_heartbeat > now() - make_interval(secs => %s)))
           RETURNING task_name, status""",
        [MAX_ATTEMPTS, [run[0] for run in ended], [run[1] for run in ended], STALLED_SECONDS],
    )
    for row in rows:
        log.warning("A job was cut off", job=row.task_name, will_retry=row.status == "todo")


def running_workers(conn: Connection) -> int:
    query = """SELECT count(*) FROM procrastinate_workers
               WHERE last_heartbeat > now() - make_interval(secs => %s)"""
    return one(conn, query, [STALLED_SECONDS]).count


def forget_failed_jobs(conn: Connection) -> None:
    conn.execute(
        """DELETE FROM procrastinate_jobs job
           WHERE status NOT IN ('todo', 'doing') AND NOT EXISTS (
               SELECT FROM procrastinate_events
               WHERE job_id = job.id AND at > now() - make_interval(days => %s))""",
        [FAILED_KEPT_DAYS],
    )
