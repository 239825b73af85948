"""Background jobs, queued in PostgreSQL. A job may run twice, so it must be safe to repeat."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, ParamSpec

import procrastinate
from procrastinate.exceptions import AlreadyEnqueued

from app.base.database import (
    CONNECTION_OPTIONS,
    POOL_WAIT_SECONDS,
    RECONNECT_SECONDS,
    Connection,
    database_url,
)
from app.base.features import feature_modules
from app.base.job_recovery import HEARTBEAT_SECONDS, STALLED_SECONDS
from app.base.stalls import WatchedAsyncConnection

Arguments = ParamSpec("Arguments")

POLL_SECONDS = 0.5
CONCURRENT_JOBS = 4

queue = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
# While jobs run, `queue` has an async connector, which cannot join a caller's transaction.
_deferring = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
ended_runs: deque[tuple[int, int]] = deque(maxlen=1000)
"""The id and attempt of the last jobs run here, in case the queue missed their end."""
current_runs: set[tuple[int, int]] = set()


def job(
    name: str, *, cron: str | None = None, retries: int = 3
) -> Callable[[Callable[Arguments, None]], Callable[Arguments, None]]:
    """Register a function, which opens its own transactions, as the job `name`.

    With `cron` it takes no arguments and also runs on that schedule, on one worker at a time.
    If it raises, it is tried again `retries` times, after 5, 25, 125… seconds.
    """

    def register(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
        run: Callable[..., None] = function

        @wraps(function)
        def task(
            context: procrastinate.JobContext, /, timestamp: int = 0, **arguments: Any
        ) -> None:
            this_run = (context.job.id or 0, context.job.attempts)
            current_runs.add(this_run)
            try:
                run(**arguments)
            finally:
                ended_runs.append(this_run)
                current_runs.discard(this_run)

        retry = procrastinate.RetryStrategy(max_attempts=retries, exponential_wait=5)
        if cron:
            alone = queue.task(name=name, lock=name, queueing_lock=name, pass_context=True)(task)
            queue.periodic(cron=cron)(alone)
        else:
            queue.task(name=name, retry=retry if retries else False, pass_context=True)(task)
        return function

    return register


def defer(
    conn: Connection,
    name: str,
    *,
    delay_seconds: int = 0,
    priority: int = 0,
    one_at_a_time: str | None = None,
    **arguments: Any,
) -> None:
    """Queue a job as part of `conn`'s transaction, unless the same call is already waiting.

    Jobs that share a `one_at_a_time` key never run together.
    """
    deferrer = _deferring.configure_task(
        name,
        connection=conn,
        queueing_lock=f"{name}{sorted(arguments.items())}",
        lock=one_at_a_time,
        priority=priority,
        schedule_in={"seconds": delay_seconds} if delay_seconds else None,
    )
    # On an idle connection, `conn.transaction()` would commit instead of making a savepoint.
    conn.execute("SELECT")
    with suppress(AlreadyEnqueued), conn.transaction():
        deferrer.defer(**arguments)


async def run_jobs(*, wait: bool) -> None:
    """Run the jobs that are due; with `wait`, go on until cancelled."""
    feature_modules("jobs")
    connector = procrastinate.PsycopgConnector(
        conninfo=database_url(),
        connection_class=WatchedAsyncConnection,
        kwargs=CONNECTION_OPTIONS,
        min_size=1,
        max_size=2,
        timeout=POOL_WAIT_SECONDS,
        reconnect_timeout=RECONNECT_SECONDS,
    )
    with queue.replace_connector(connector):
        async with queue.open_async():
            await queue.run_worker_async(
                wait=wait,
                concurrency=CONCURRENT_JOBS if wait else 1,
                listen_notify=False,  # PgBouncer cannot LISTEN.
                fetch_job_polling_interval=POLL_SECONDS,
                update_heartbeat_interval=HEARTBEAT_SECONDS,
                stalled_worker_timeout=STALLED_SECONDS,
                delete_jobs="successful",
                install_signal_handlers=False,
            )
