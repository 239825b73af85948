"""Restarts what dies: child processes, and the private PostgreSQL."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import Literal

from app.base.errors import UserError
from app.base.logs import log
from app.base.private_postgres import revive_private_postgres

CHECK_SECONDS = 0.2
RESTART_PAUSE_SECONDS = 2
STOP_SECONDS = 30


class Child:
    """A process that runs `app.server.child`, and stops when its stdin closes."""

    def __init__(self, role: Literal["web", "worker"], *descriptors: int) -> None:
        self._role = role
        self._descriptors = descriptors
        self._process: subprocess.Popen[bytes] | None = None
        self._next_start = 0.0

    def keep_running(self) -> None:
        if time.monotonic() < self._next_start:
            return
        if self._process:
            if (status := self._process.poll()) is None:
                return
            log.warning("A process has ended; starting it again", role=self._role, status=status)
            self.ask_to_stop()
        self._next_start = time.monotonic() + RESTART_PAUSE_SECONDS
        # -P, or a folder named `app` in the working directory would be taken for ours.
        command = [sys.executable, "-P", "-m", "app.server.child", self._role]
        self._process = subprocess.Popen(
            [*command, *map(str, self._descriptors)],
            stdin=subprocess.PIPE,
            pass_fds=self._descriptors,
        )

    def ask_to_stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def wait(self) -> None:
        if self._process:
            try:
                self._process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()


class Supervisor(threading.Thread):
    def __init__(self, children: Sequence[Child], is_stopping: Callable[[], bool]) -> None:
        super().__init__(name="supervisor", daemon=True)
        self._children = children
        self._is_stopping = is_stopping
        self._finished = threading.Event()

    def run(self) -> None:
        while not self._finished.is_set() and not self._is_stopping():
            pause = CHECK_SECONDS
            try:
                revive_private_postgres()
                for child in self._children:
                    child.keep_running()
            except (UserError, OSError) as error:
                log.error("A restart failed", cause=str(error))
                pause = RESTART_PAUSE_SECONDS
            self._finished.wait(pause)
        for child in self._children:
            child.ask_to_stop()

    def stop(self) -> None:
        self._finished.set()
        if self.is_alive():
            self.join()
        for child in self._children:
            child.wait()
