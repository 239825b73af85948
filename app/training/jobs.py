import os
import subprocess
import sys

from app.base.database import database_url, transaction
from app.base.jobs import job
from app.base.logs import log
from app.training.schedule import TRAIN_JOB, record_state

TIME_LIMIT_SECONDS = 2 * 3600


@job(TRAIN_JOB, retries=0)
def train_in_subprocess(site_id: int, kind: str) -> None:
    """In its own process, a training cannot hold up counting, and its memory returns."""
    with transaction() as conn:
        record_state(conn, site_id, kind, "running")
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "app.training.runner", str(site_id), kind],
        stdin=subprocess.PIPE,
        env=os.environ | {"DATABASE_URL": database_url()},
    ) as process:
        try:
            status = process.wait(TIME_LIMIT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            fault = f"It was stopped after {TIME_LIMIT_SECONDS // 60} minutes."
        else:
            if status == 0:
                return
            fault = "It was killed, perhaps for lack of memory."
            if status > 0:
                fault = "It met an error: see the worker's log."
    log.error("A training failed", site_id=site_id, kind=kind, cause=fault)
    with transaction() as conn:
        record_state(conn, site_id, kind, "failed", fault)
