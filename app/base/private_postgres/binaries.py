"""Finds PostgreSQL's programs on the system, or installs conda-forge's."""

import asyncio
import os
import re
import shutil
import subprocess
from pathlib import Path

from app.base.errors import Unavailable
from app.base.folders import data_dir, default_data_dir
from app.base.logs import log
from app.base.private_postgres.locks import exclusively

OLDEST_MAJOR = 15
INSTALLED_MAJOR = 17
PROGRAMS = ("initdb", "pg_ctl", "postgres")
# Debian, Red Hat and Homebrew keep the server's programs off the PATH.
SYSTEM_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql@*/bin",
    "usr/local/opt/postgresql@*/bin",
)


def find_binaries(major: int | None) -> Path:
    """The folder of that major version's programs; for a new cluster, the newest at hand."""
    found = {_major_version(folder): folder for folder in system_folders()}
    if major is None:
        usable = (version for version in found if version >= OLDEST_MAJOR)
        major = max(usable, default=INSTALLED_MAJOR)
    return found.get(major) or _conda_binaries(major)


def system_folders() -> list[Path]:
    folders = [folder for pattern in SYSTEM_FOLDERS for folder in Path("/").glob(pattern)]
    if on_path := shutil.which("initdb"):
        folders.insert(0, Path(on_path).resolve().parent)
    return [
        folder
        for folder in dict.fromkeys(folders)
        if all(os.access(folder / program, os.X_OK) for program in PROGRAMS)
        and (os.geteuid() != 0 or _is_open_to_all(folder))
    ]


def _is_open_to_all(folder: Path) -> bool:
    """Root runs the programs as another user, who cannot reach those in root's home."""
    return all(step.stat().st_mode & 0o001 for step in (folder, *folder.parents))


def _major_version(folder: Path) -> int:
    said = subprocess.run([folder / "pg_ctl", "--version"], capture_output=True, text=True).stdout
    number = re.search(r"\d+", said)
    return int(number[0]) if number else 0


def _conda_binaries(major: int) -> Path:
    # Beside the usual data folder and not inside the chosen one, which may be moved or closed.
    has_home = os.geteuid() == 0 or os.access(Path.home(), os.W_OK)
    home = (default_data_dir().parent if has_home else data_dir()) / "readgauge-postgresql"
    prefix = home / str(major)
    # A conda prefix has its own path compiled in, so one that was moved is installed again.
    installed_at = prefix / "installed-at"
    old_mask = os.umask(0o022)
    try:
        home.mkdir(parents=True, exist_ok=True)
        with exclusively(home):
            if not installed_at.exists() or installed_at.read_bytes() != bytes(prefix):
                log.info("Installing PostgreSQL from conda-forge", version=major, into=str(prefix))
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(major, prefix, home / "downloads"))
                installed_at.write_bytes(bytes(prefix))
    finally:
        os.umask(old_mask)
    return prefix / "bin"


async def _install(major: int, prefix: Path, downloads: Path) -> None:
    import rattler

    try:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {major}.*"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=downloads, show_progress=False)
    except Exception as error:  # Its errors share no base class.
        raise Unavailable(
            f"PostgreSQL {major} is not on this system, and conda-forge's could not be installed "
            f"({' '.join(str(error).split())}). Install it, or set DATABASE_URL."
        ) from error
    finally:
        shutil.rmtree(downloads, ignore_errors=True)
