"""A real Dask scheduler and its workers, each a process on loopback."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from distributed import Client

from tests.processes import running, wait_for

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(NamedTuple):
    address: str
    client: Client
    scheduler: object
    workers: list

    @contextmanager
    def losing_a_worker(self):
        """Kills a worker as soon as it has a task. The block fails if none ever has."""

        def busy():
            return [address for address, tasks in self.client.processing().items() if tasks]

        def kill():
            victim = wait_for(busy)[0]
            (worker,) = (w for w in self.workers if w.says(r"worker at:\s+(\S+)\n")[1] == victim)
            worker.process.kill()

        with ThreadPoolExecutor(1) as pool:
            killing = pool.submit(kill)
            yield
            killing.result()


@contextmanager
def dask_cluster(n_workers=2):
    """The workers get this process's environment, and with it its database."""
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *LOOPBACK]
            return stack.enter_context(running(command))

        scheduler = start("scheduler", "--port", 0)
        address = scheduler.says(r"Scheduler at:\s+(\S+)\n")[1]
        workers = [
            start("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(n_workers)
        ]
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        wait_for(lambda: len(client.nthreads()) == n_workers)
        yield Cluster(address, client, scheduler, workers)
