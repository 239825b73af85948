"""The process in which the worker trains one model for one site."""

import os
import sys
import threading

from app.accounts.sites import site_by_id
from app.base.database import transaction
from app.base.errors import NotEnoughData, UserError
from app.base.exits import plain_exits
from app.base.logs import configure_logs
from app.training.schedule import State, record_state, trainer

# Well behind the collector, yet not so far that a busy machine starves it.
NICENESS = 10


def run(site_id: int, kind: str) -> None:
    state: State = "done"
    message = None
    try:
        with transaction() as conn:
            trainer(kind)(conn, site_by_id(conn, site_id))
    except UserError as error:
        state = "not_enough_data" if isinstance(error, NotEnoughData) else "failed"
        message = str(error)
    with transaction() as conn:
        record_state(conn, site_id, kind, state, message)


def _exit_with_the_worker() -> None:
    # The worker never writes to this pipe, which closes however the worker ends.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    os.nice(NICENESS)
    threading.Thread(target=_exit_with_the_worker, daemon=True).start()
    configure_logs()
    with plain_exits():
        run(int(sys.argv[1]), sys.argv[2])
