import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import psycopg
import pytest

from app.base.errors import Unavailable
from app.base.private_postgres import binaries, revive_private_postgres, start_private_postgres
from app.base.private_postgres.cluster import Cluster
from tests.conftest import environment
from tests.processes import running, wait_for

HOLDER = """
import sys
from app.base.database import database_url
print("url", database_url(), flush=True)
sys.stdin.read()
"""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def holder(folder, **variables):
    """A process that uses the folder's cluster until its stdin closes."""
    env = os.environ | {"READGAUGE_DATA_DIR": str(folder), "DATABASE_URL": ""} | variables
    return running([sys.executable, "-c", HOLDER], env=env, stdin=subprocess.PIPE)


def url_of(process):
    return process.says(r"url (\S+)\n")[1]


def leave(process):
    process.process.stdin.close()
    assert process.process.wait() == 0


def value(url, query):
    with psycopg.connect(url) as conn:
        return conn.execute(query).fetchone()[0]


def test_first_starts_share_one_cluster_and_the_last_one_out_stops_it(tmp_path):
    closed = tmp_path / "closed"
    closed.mkdir(mode=0o700)
    folder = closed / ("long " * 30) / "é, \"$HOME' %41"
    # What an interrupted first start leaves behind.
    (folder / "postgres/cluster.new/base").mkdir(parents=True)
    hostile = {"LC_ALL": "POSIX", "PGPORT": "1", "PGDATA": "/nowhere"}
    with holder(folder, **hostile) as first, holder(folder, **hostile) as second:
        url = url_of(first)
        assert url_of(second) == url
        assert value(url, "SELECT lower('ÉЖ')") == "éж"
        assert value(url, "SHOW listen_addresses") == ""
        assert value(url, "SHOW fsync") == value(url, "SHOW synchronous_commit") == "on"
        with psycopg.connect(url) as conn:
            conn.execute("CREATE TABLE kept AS SELECT 7 AS n")
        leave(first)
        assert value(url, "SELECT n FROM kept") == 7
        leave(second)
    assert not Cluster(folder / "postgres").is_running()
    assert stat.S_IMODE(closed.stat().st_mode) == 0o700

    moved = folder.rename(tmp_path / "moved")
    with holder(moved) as third:
        assert value(url_of(third), "SELECT n FROM kept") == 7
        leave(third)


@pytest.fixture(scope="module")
def folder():
    # In the open, so that only the cluster's own permissions protect it.
    path = Path(tempfile.mkdtemp())
    path.chmod(0o755)
    with environment(DATABASE_URL=None, READGAUGE_DATA_DIR=path):
        start_private_postgres()
        yield path
        Cluster(path / "postgres").stop()
    shutil.rmtree(path)


def test_it_comes_back_after_a_kill_though_its_pid_now_names_another_process(folder):
    url, cluster = start_private_postgres(), Cluster(folder / "postgres")
    with psycopg.connect(url) as conn:
        conn.execute("CREATE TABLE committed AS SELECT 1 AS n")
    pid_file = cluster.folder / "postmaster.pid"
    pid, rest = pid_file.read_text().split("\n", 1)
    psutil.Process(int(pid)).kill()
    wait_for(lambda: not cluster.is_running())
    user = pid_file.stat().st_uid
    with running(["sleep", "60"], user=user if os.geteuid() == 0 else None) as other:
        pid_file.write_text(f"{other.process.pid}\n{rest}")
        revive_private_postgres()
        assert value(url, "SELECT n FROM committed") == 1
        assert other.process.poll() is None


def test_it_is_stopped_even_in_the_moment_of_its_launch(folder):
    cluster = Cluster(folder / "postgres")
    cluster.stop()
    cluster._launch()
    cluster.stop()
    assert not cluster.is_running()
    cluster.start()


@as_root
def test_no_other_user_reaches_the_socket(folder):
    socket = folder / "postgres/cluster/.s.PGSQL.5432"
    assert socket.is_socket()
    assert socket.stat().st_uid != 0
    for user in (socket.stat().st_uid, 54321):
        assert subprocess.run(["test", "-e", socket], user=user, extra_groups=[]).returncode == 1


def test_a_cluster_gets_the_programs_of_its_own_version(tmp_path, monkeypatch):
    folders = {major: tmp_path / str(major) for major in (13, 15, 16)}
    for major, path in folders.items():
        path.mkdir()
        (path / "pg_ctl").write_text(f"#!/bin/sh\necho 'pg_ctl (PostgreSQL) {major}.2'\n")
        (path / "pg_ctl").chmod(0o755)
    monkeypatch.setattr(binaries, "_conda_binaries", lambda major: f"conda {major}")
    monkeypatch.setattr(binaries, "system_folders", folders.values)
    assert binaries.find_binaries(None) == folders[16]
    assert binaries.find_binaries(15) == folders[15]
    assert binaries.find_binaries(18) == "conda 18"
    monkeypatch.setattr(binaries, "system_folders", lambda: [folders[13]])
    assert binaries.find_binaries(None) == f"conda {binaries.INSTALLED_MAJOR}"


def test_an_unusable_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with (
        environment(READGAUGE_DATA_DIR=tmp_path / "file"),
        pytest.raises(Unavailable, match=r"data folder .*file cannot be used"),
    ):
        start_private_postgres()
