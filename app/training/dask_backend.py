"""Runs joblib's tasks on a Dask cluster.

joblib's own Dask backend keeps a large argument on one worker only, and waits for ever when that
worker dies. Here the scheduler holds each task whole, so it can give it to another worker.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import dask
from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError
from joblib import ParallelBackendBase
from threadpoolctl import threadpool_limits

from app.base.errors import Unavailable

CONNECT_SECONDS = 10
WORKER_SECONDS = 10


class DaskBackend(ParallelBackendBase):
    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client = client

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        # With 1, joblib would run the tasks in this process.
        return max(2, sum(self.client.nthreads().values()))

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Any:
        future = self.client.submit(_run, func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        try:
            return future.result()
        except (KilledWorker, FutureCancelledError) as error:
            raise Unavailable(f"The Dask cluster could not finish the work: {error}") from None


@contextmanager
def connect(address: str) -> Iterator[DaskBackend]:
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise Unavailable(f"The Dask scheduler at {address} cannot be reached: {error}") from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise Unavailable(f"The Dask scheduler at {address} has no worker.") from None
        yield DaskBackend(client)


def _run(task: Callable[[], Any]) -> Any:
    # The tasks fill the cores, and sums round differently when BLAS splits them among threads.
    threadpool_limits(1, "blas")
    return task()
