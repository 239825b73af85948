"""Where Readgauge keeps files."""

import os
from pathlib import Path

from app.base.settings import settings


def data_dir() -> Path:
    if chosen := settings().data_dir:
        return chosen.expanduser().absolute()
    return default_data_dir()


def default_data_dir() -> Path:
    # PostgreSQL will not run as root, and its own user cannot enter root's home.
    if os.geteuid() == 0:
        return Path("/var/lib/readgauge")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "readgauge"
