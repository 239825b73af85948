"""The worker process: counts views in one thread, and runs background jobs beside it."""

import asyncio
import logging
import os
import signal
import threading
from contextlib import suppress

import psycopg

from app.base.database import transaction
from app.base.job_recovery import retry_stalled_jobs
from app.base.jobs import current_runs, ended_runs, run_jobs
from app.base.logs import log
from app.base.startup import start
from app.pageviews.worker import count_views
from app.server.supervisor import Supervisor

RETRY_SECONDS = 1
DRAIN_SECONDS = 20
RECOVERY_SECONDS = 10
INSIST_SECONDS = 0.5


def work() -> None:
    """Run until SIGTERM or Ctrl-C, whatever happens to the database meanwhile."""
    start()
    stop = threading.Event()
    counting = threading.Thread(target=count_views, args=[stop], name="views", daemon=True)
    supervisor = Supervisor([], is_stopping=stop.is_set)
    supervisor.start()
    counting.start()
    threading.Thread(target=_keep_recovering, args=[stop], name="recovery", daemon=True).start()
    log.info("The worker is running")
    try:
        asyncio.run(_run_jobs_until_signalled(stop))
    finally:
        stop.set()
        counting.join()
        supervisor.stop()


def _keep_recovering(stop: threading.Event) -> None:
    """Not a job itself: it could be cut off, and hold its own lock."""
    ended: list[tuple[int, int]] = []
    while not stop.wait(RECOVERY_SECONDS):
        # Not outages alone: a restore replaces tables and types under a waiting statement.
        with (
            suppress(psycopg.OperationalError, psycopg.InternalError),
            transaction(patience=20) as conn,
        ):
            retry_stalled_jobs(conn, ended)
        # For the next round, by which the queue has had time to note their end.
        ended = list(ended_runs)


async def _run_jobs_until_signalled(stop: threading.Event) -> None:
    loop = asyncio.get_running_loop()
    jobs = asyncio.create_task(_keep_running_jobs(stop))

    def insist() -> None:
        # Python 3.11's `wait_for` drops a cancellation that comes together with its result.
        if not current_runs:
            jobs.cancel()
        loop.call_later(INSIST_SECONDS, insist)

    def drain() -> None:
        if not stop.is_set():
            stop.set()
            # The pool would report each connection that this interrupts as a failure.
            logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
            jobs.cancel()
            loop.call_later(INSIST_SECONDS, insist)
            # A thread cannot be interrupted. A job that is cut short is run again later.
            deadline = threading.Timer(DRAIN_SECONDS, os._exit, [0])
            deadline.daemon = True
            deadline.start()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, drain)
    await asyncio.wait([jobs])


async def _keep_running_jobs(stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            await run_jobs(wait=True)
        except Exception as error:
            log.warning("The job queue is away; trying again", cause=str(error.__cause__ or error))
        if not stop.is_set():
            await asyncio.sleep(RETRY_SECONDS)
