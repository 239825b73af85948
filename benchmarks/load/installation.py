"""A throw-away installation with durable commits, and its processes."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import mkdtemp

from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.tokens import create_token
from app.base.database import one, transaction
from app.base.schema import migrate
from benchmarks.load.traffic import DOMAIN


def install() -> str:
    """Set up a private PostgreSQL and the site, and return an admin's token."""
    os.environ.pop("DATABASE_URL", None)
    os.environ["READGAUGE_DATA_DIR"] = folder = mkdtemp(prefix="readgauge-load-")
    atexit.register(shutil.rmtree, folder)
    os.environ["READGAUGE_FETCH_ARTICLES"] = "false"  # The simulated site has no pages.
    os.environ["READGAUGE_TRUSTED_PROXIES"] = "127.0.0.1"
    migrate()
    with transaction() as conn:
        for setting in ("fsync", "synchronous_commit"):
            assert one(conn, f"SHOW {setting}")[0] == "on"
        return create_token(conn, add_site(conn, DOMAIN), Role.ADMIN)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def readgauge(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "app.main", *map(str, arguments)]


@contextmanager
def running(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def wait_until_answering(port: int, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            with socket.create_connection(("127.0.0.1", port), seconds) as connection:
                connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
                if connection.recv(1):
                    return
        except OSError:
            time.sleep(0.01)
    raise TimeoutError(f"Nothing answers on port {port}.")
