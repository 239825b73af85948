import asyncio
import logging
import signal
import subprocess
import sys
import threading

import pytest

from app.server import working

EXIT_IN_A_DESTRUCTOR = """
import signal, time
from app.base.exits import plain_exits

class Signalled:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

with plain_exits():
    Signalled()
    time.sleep(30)
"""


def test_a_signal_that_arrives_in_a_destructor_still_ends_the_process():
    ended = subprocess.run([sys.executable, "-c", EXIT_IN_A_DESTRUCTOR], capture_output=True)
    assert (ended.returncode, ended.stderr) == (128 + signal.SIGTERM, b"")


@pytest.mark.parametrize("steps", range(0, 400, 20))
def test_the_job_queue_stops_quietly_at_any_moment_of_its_start(conn, caplog, monkeypatch, steps):
    # The real deadline would end the process that runs the tests.
    monkeypatch.setattr(working, "DRAIN_SECONDS", 1e6)
    caplog.set_level(logging.WARNING, "psycopg.pool")

    async def start_and_stop():
        running = asyncio.create_task(working._run_jobs_until_signalled(threading.Event()))
        for _ in range(steps + 1):
            await asyncio.sleep(0)
        signal.raise_signal(signal.SIGTERM)
        await asyncio.wait_for(running, 30)

    asyncio.run(start_and_stop())
    assert [r.message for r in caplog.records if r.thread == threading.get_ident()] == []
