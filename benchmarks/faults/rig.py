"""A collector, a worker and PostgreSQL under load, and the harm that can be done to them."""

import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import IO

import psutil
import psycopg

from app.base.database import connect, one
from app.base.errors import Unavailable
from benchmarks.faults.ledger import Ledger
from benchmarks.faults.relay import Relay
from benchmarks.load.installation import Process, free_port, own_cluster, readgauge

RECOVERY_SECONDS = 90


class Rig:
    def __init__(self, relay: Relay, ledger: Ledger, log: IO[bytes], seed: int) -> None:
        self.port = free_port()
        self._relay, self._ledger, self._log, self._random = relay, ledger, log, Random(seed)
        self._commands = {
            "collector": readgauge("serve", "--no-worker", "--port", self.port),
            "worker": readgauge("worker"),
        }
        self._processes: dict[str, Process] = {}

    def kill_collector(self) -> None:
        self._kill("collector")

    def kill_worker(self) -> None:
        """Within a batch, unless none comes: most of a worker's time is a pause."""
        self._wait(self._is_counting, seconds=1, pause=0.002)
        time.sleep(self._random.uniform(0, 0.05))
        self._kill("worker")

    def kill_postgres(self) -> None:
        cluster = own_cluster()
        server = psutil.Process(int((cluster.folder / "postmaster.pid").read_text().split()[0]))
        for process in (server, *server.children()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._wait(lambda: not cluster.is_running())

    def cut(self) -> None:
        self._relay.cut()

    def stall(self) -> None:
        lines = self._relay.stall()
        time.sleep(self._random.uniform(1, 7))
        for line in lines:
            line.flowing.set()

    def stall_for_good(self) -> None:
        self._wait(self._is_counting, seconds=1, pause=0.002)
        self._relay.stall()

    def fill_disk(self) -> None:
        """Until beacons are refused. The data folder must be on a small file system of its own."""
        ballast = Path(os.environ["READGAUGE_DATA_DIR"], "ballast")
        assert ballast.parent.parent.is_mount()
        refused = self._ledger.statuses[503]

        def fill() -> bool:
            with suppress(OSError), ballast.open("ab", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
            return self._ledger.statuses[503] > refused

        if not self._wait(fill):
            raise TimeoutError("A full disk refused no beacon.")
        time.sleep(self._random.uniform(1, 3))
        ballast.unlink()

    def restart(self) -> None:
        """What is down, as a service manager would."""
        with suppress(Unavailable):
            own_cluster().start()
        for role, command in self._commands.items():
            if role not in self._processes or self._processes[role].poll() is not None:
                self._processes[role] = subprocess.Popen(
                    command,
                    env=os.environ | {"DATABASE_URL": self._relay.url},
                    stdout=self._log,
                    stderr=self._log,
                )

    def recover(self) -> None:
        """Return once a beacon sent from now on is acknowledged, and all before it are counted."""
        acknowledged = self._ledger.statuses[204]

        def is_collecting() -> bool:
            self.restart()
            return self._ledger.statuses[204] > acknowledged + 50

        if not self._wait(is_collecting):
            raise TimeoutError("The collector did not recover.")
        waiting = f"SELECT count(*) = 0 FROM inbox WHERE received_at < to_timestamp({time.time()})"
        if not self._wait(lambda: is_collecting() and self._ask(waiting)):
            raise TimeoutError("The worker did not recover.")

    def stop(self) -> list[int]:
        """By SIGTERM. Gives the exit statuses."""
        for process in self._processes.values():
            process.terminate()
        return [process.wait() for process in self._processes.values()]

    def _kill(self, role: str) -> None:
        self._processes[role].kill()
        self._processes[role].wait()

    def _is_counting(self) -> bool:
        return self._ask("SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory'")

    def _ask(self, question: str) -> bool:
        with suppress(psycopg.OperationalError), connect(autocommit=True) as conn:
            return one(conn, question)[0]
        return False

    def _wait(
        self, condition: Callable[[], bool], seconds: float = RECOVERY_SECONDS, pause: float = 0.1
    ) -> bool:
        deadline = time.monotonic() + seconds
        while not (holds := condition()) and time.monotonic() < deadline:
            time.sleep(pause)
        return holds
