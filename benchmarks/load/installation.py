"""A throw-away installation, whose commits are durable, and its processes."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.tokens import create_token
from app.base.database import disconnect, transaction
from app.base.private_postgres.cluster import Cluster
from app.base.schema import migrate
from app.base.settings import settings
from benchmarks.load.traffic import DOMAIN

Process = subprocess.Popen[bytes]


@contextmanager
def installation(parent: Path | None = None) -> Iterator[str]:
    """A private PostgreSQL and the site, for this process and its children. Gives a token."""
    with (
        TemporaryDirectory(prefix="readgauge-load-", dir=parent) as folder,
        environment(
            DATABASE_URL="",
            READGAUGE_DATA_DIR=folder,
            READGAUGE_FETCH_ARTICLES="false",  # The simulated site has no pages.
            READGAUGE_TRUSTED_PROXIES="127.0.0.1",
        ),
    ):
        try:
            yield create_site()
        finally:
            own_cluster().stop()


def create_site() -> str:
    migrate()
    with transaction() as conn:
        return create_token(conn, add_site(conn, DOMAIN), Role.ADMIN)


def own_cluster() -> Cluster:
    return Cluster(Path(os.environ["READGAUGE_DATA_DIR"], "postgres"))


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    with patch.dict(os.environ, variables):
        _forget_settings()
        try:
            yield
        finally:
            _forget_settings()


def _forget_settings() -> None:
    settings.cache_clear()
    disconnect()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def readgauge(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "app.main", *map(str, arguments)]


@contextmanager
def running(command: list[str]) -> Iterator[Process]:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def serving(*options: str) -> Iterator[tuple[Process, int]]:
    port = free_port()
    with running(readgauge("serve", "--port", port, *options)) as server:
        wait_for_port(port)
        yield server, port


def wait_for_port(port: int, seconds: float = 60) -> None:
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
