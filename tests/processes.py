"""Real processes for tests: the `readgauge` command, and servers that run beside it."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile

import httpx
import psutil
import pytest

from tests.beacons import BROWSER

READGAUGE = [sys.executable, "-P", "-m", "app.main"]


def wait_for(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def system_program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return path or pytest.skip(f"needs {name}")


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Running:
    """A process whose output can be read at any time."""

    def __init__(self, process, file):
        self.process, self._file = process, file

    @property
    def output(self):
        return os.pread(self._file.fileno(), 1 << 24, 0).decode()

    def says(self, pattern):
        def match():
            is_over = self.process.poll() is not None
            found = re.search(pattern, self.output)
            assert found or not is_over, self.output
            return found

        return wait_for(match)

    @property
    def url(self):
        return self.says(r"Readgauge is at (\S+)\n")[1]

    def children(self, role):
        """The processes of `serve` that are a `worker`, or a further `web`."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if role in child.cmdline() else []
        return found


@contextmanager
def running(command, **options):
    with (
        TemporaryFile("a+b") as file,
        subprocess.Popen(list(map(str, command)), stdout=file, stderr=file, **options) as process,
    ):
        try:
            yield Running(process, file)
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()


def serving(*arguments, **options):
    """`readgauge serve` on a free port, with this process's environment."""
    env = os.environ | {"READGAUGE_FETCH_ARTICLES": "false"}
    return running([*READGAUGE, "serve", "--port", "0", *arguments], env=env, **options)


def send(url, beacon, client=httpx):
    """Post a beacon as a browser would, and return the status."""
    reply = client.post(f"{url}/collect", json=beacon, headers={"User-Agent": BROWSER}, timeout=30)
    return reply.status_code
