"""Any number of processes share the cluster: the first starts it, and the last one out stops it."""

import atexit
import fcntl
import os
from contextlib import suppress
from pathlib import Path

from app.base.errors import Unavailable
from app.base.folders import data_dir
from app.base.logs import log
from app.base.private_postgres.cluster import Cluster
from app.base.private_postgres.locks import exclusively, is_held, open_locked

USERS_LOCK = "users.lock"

_shares: dict[Path, int] = {}
"""For each cluster's home that this process uses, its share of the users' lock."""


def start_private_postgres() -> str:
    """The URL of the data folder's cluster, which then runs at least until this process ends."""
    home = _home()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with exclusively(home):
            if home not in _shares:
                _shares[home] = open_locked(home / USERS_LOCK, fcntl.LOCK_SH)
                atexit.register(_leave, home)
            Cluster(home).start()
        return Cluster(home).url()
    except OSError as error:
        raise Unavailable(
            f"The data folder {home.parent} cannot be used: {error}. Set READGAUGE_DATA_DIR to "
            "another, or DATABASE_URL."
        ) from error


def revive_private_postgres() -> None:
    """Start the cluster again if this process uses it and it has died."""
    home = _home()
    if home not in _shares:
        return
    cluster = Cluster(home)
    # A folder that was taken away must not quietly become an empty database.
    if cluster.folder.exists():
        with exclusively(home):
            if not cluster.is_running():
                log.warning("The private PostgreSQL has stopped; starting it again")
                cluster.start()
        cluster.url()  # Renews the link to the socket, which cleaners of /tmp remove.


def _home() -> Path:
    return data_dir() / "postgres"


def _leave(home: Path) -> None:
    with suppress(FileNotFoundError), exclusively(home):
        os.close(_shares.pop(home))
        if not is_held(home / USERS_LOCK):
            Cluster(home).stop()
