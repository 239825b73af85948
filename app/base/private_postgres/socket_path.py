"""The path by which clients reach the socket in a cluster's folder."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

PORT = 5432
SOCKET_NAME = f".s.PGSQL.{PORT}"
MAX_SOCKET_PATH_BYTES = 103  # 107 on Linux, 103 on macOS.


def socket_folder(folder: Path) -> Path:
    """The folder itself, or a link to it where libpq could not take its path."""
    path = bytes(folder / SOCKET_NAME)
    if len(path) <= MAX_SOCKET_PATH_BYTES and path.isascii() and b"," not in path:
        return folder
    link = _short_link(folder)
    link.parent.mkdir(mode=0o700, exist_ok=True)
    found = link.parent.lstat()
    if found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{link.parent} is open to another user")
    with suppress(FileExistsError):
        link.symlink_to(folder)
    return link


def drop_link(folder: Path) -> None:
    with suppress(OSError):
        _short_link(folder).unlink()


def _short_link(folder: Path) -> Path:
    # Not TMPDIR, which may be too long itself.
    return Path(f"/tmp/readgauge-{os.geteuid()}") / hashlib.sha256(bytes(folder)).hexdigest()[:16]
