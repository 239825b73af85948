"""Creates, starts and stops one PostgreSQL cluster. The caller sees that no two do so at once."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil
from psycopg import pq

from app.base.errors import Unavailable
from app.base.private_postgres.binaries import find_binaries
from app.base.private_postgres.locks import exclusively, is_held
from app.base.private_postgres.socket_path import PORT, SOCKET_NAME, drop_link, socket_folder

USER = "readgauge"
POLL_SECONDS = 0.01
START_SECONDS = 600  # Recovery from a crash may have gigabytes to replay.
PID_SECONDS = 10
MAX_LOG_BYTES = 10_000_000

CONFIGURATION = f"""
# Readgauge. The only way in is the socket in this folder, which is closed to other users.
listen_addresses = ''
port = {PORT}
unix_socket_directories = '.'
unix_socket_permissions = 0700
max_connections = 200
shared_buffers = 256MB
work_mem = 16MB
max_wal_size = 4GB
random_page_cost = 1.1
jit = off
timezone = 'UTC'
log_timezone = 'UTC'
log_checkpoints = off
# Statements and details quote rows, which are readers' data.
log_min_error_statement = panic
log_error_verbosity = terse
"""


class Cluster:
    def __init__(self, home: Path) -> None:
        self.folder = home / "cluster"
        self.log = home / "postgres.log"
        self._pid_file = self.folder / "postmaster.pid"

    def url(self) -> str:
        host = quote(bytes(socket_folder(self.folder)), safe="")
        return f"postgresql://{USER}@{host}:{PORT}/postgres"

    def is_running(self) -> bool:
        """Each of the server's processes inherits a lock on the folder, and no other has it."""
        return self.folder.exists() and is_held(self.folder)

    def start(self) -> None:
        """Return once the server takes connections."""
        if not self.folder.exists():
            self._create()
        launched = False
        deadline = time.monotonic() + START_SECONDS
        while pq.PGconn.ping(self.url().encode()) != pq.Ping.OK:
            if not self.is_running():
                if launched:
                    raise self._failure("start")
                self._launch()
                launched = True
            elif time.monotonic() > deadline:
                raise self._failure("answer")
            time.sleep(POLL_SECONDS)

    def stop(self) -> None:
        # A server that was launched a moment ago has not written its pid yet.
        deadline = time.monotonic() + PID_SECONDS
        while self.is_running() and not self._server() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        if server := self._server():
            with suppress(psutil.NoSuchProcess):
                server.send_signal(signal.SIGINT)  # Its fast shutdown.
            while self.is_running():
                time.sleep(POLL_SECONDS)
        drop_link(self.folder)

    def _server(self) -> psutil.Process | None:
        """After a crash, the number in the pid file may be a zombie's or another program's."""
        with suppress(FileNotFoundError, IndexError, ValueError, psutil.Error):
            process = psutil.Process(int(self._pid_file.read_bytes().split()[0]))
            if process.name() == "postgres" and process.cwd() == str(self.folder.resolve()):
                return process
        return None

    def _create(self) -> None:
        # Under another name until it is whole, so that an interrupted first start can be repeated.
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if os.geteuid() == 0:
            account = _unprivileged_account()
            os.chown(draft, account.pw_uid, account.pw_gid)
        letters = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"
        self._run(
            draft,
            find_binaries(None) / "initdb",
            *("--username", USER, "--auth", "trust", "--data-checksums"),
            *("--encoding", "UTF8", "--locale", "C", "--lc-ctype", letters),
        )
        with (draft / "postgresql.conf").open("a") as file:
            file.write(CONFIGURATION)
        draft.rename(self.folder)

    def _launch(self) -> None:
        if not self._server():
            self._pid_file.unlink(missing_ok=True)
            (self.folder / f"{SOCKET_NAME}.lock").unlink(missing_ok=True)
        if self.log.exists() and self.log.stat().st_size > MAX_LOG_BYTES:
            os.truncate(self.log, 0)
        major = int((self.folder / "PG_VERSION").read_text())
        self._run(self.folder, find_binaries(major) / "pg_ctl", "start", "--no-wait", "--silent")

    def _run(self, folder: Path, program: Path, *arguments: str) -> None:
        with exclusively(folder) as descriptor, self.log.open("ab") as output:
            location = str(folder)
            identity: dict[str, Any] = {}
            if os.geteuid() == 0:
                owner = folder.stat()
                identity = {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
                # That user may be shut out of the folder's parents; a descriptor leads past them.
                if sys.platform == "linux":
                    location = f"/proc/self/fd/{descriptor}"
            finished = subprocess.run(
                [program, *arguments],
                env={"PGDATA": location, "PATH": os.defpath, "LC_ALL": "C"},
                cwd="/",
                pass_fds=[descriptor],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **identity,
            )
        if finished.returncode:
            raise self._failure(f"run {program.name}")

    def _failure(self, action: str) -> Unavailable:
        last_words = " ".join(self.log.read_text(errors="replace").splitlines()[-3:])
        return Unavailable(f"The private PostgreSQL failed to {action}: {last_words} ({self.log})")


def _unprivileged_account() -> pwd.struct_passwd:
    """PostgreSQL refuses to run as root."""
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")
