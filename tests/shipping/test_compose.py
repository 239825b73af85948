"""Runs the services' own commands, environment and health checks, without a Docker engine."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from psycopg.conninfo import conninfo_to_dict

from app.base.database import connect
from app.base.settings import Settings, variable_of
from tests import ROOT
from tests.beacons import beacon
from tests.conftest import environment
from tests.processes import free_port, running, send, wait_for

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
DB, WEB, WORKER = (COMPOSE["services"][name] for name in ("db", "web", "worker"))


@pytest.fixture
def socket_folder(tmp_path):
    """Stands in for the `db` service, with the user and the database that it would create."""
    with environment(DATABASE_URL=None, READGAUGE_DATA_DIR=tmp_path / "db"):
        with connect(autocommit=True) as conn:
            assert conn.info.user == DB["environment"]["POSTGRES_USER"]
            conn.execute(f"CREATE DATABASE {DB['environment']['POSTGRES_DB']}")
            folder = conn.info.host
        yield folder


def test_the_services_do_the_main_job(socket_folder, tmp_path):
    port = str(free_port())
    (mount,) = set(DB["volumes"]) & set(WEB["volumes"]) & set(WORKER["volumes"])
    mount_point = mount.partition(":")[2]
    assert conninfo_to_dict(WEB["environment"]["DATABASE_URL"])["host"] == mount_point

    def here(text):
        text = re.sub(r"\$\{\w+:-(.*?)\}", r"\1", text).replace("8000", port)
        return text.replace("0.0.0.0", "127.0.0.1").replace(mount_point, socket_folder)

    def env(service):
        image = {"PATH": str(Path(sys.executable).parent), "READGAUGE_DATA_DIR": str(tmp_path)}
        own = {name: here(value) for name, value in service["environment"].items()}
        return image | own | {"READGAUGE_FETCH_ARTICLES": "false"}

    def execute(service, *command):
        return subprocess.run(map(here, command), env=env(service), capture_output=True, text=True)

    def is_healthy(service):
        return execute(service, *service["healthcheck"]["test"][1:]).returncode == 0

    assert not is_healthy(WEB)
    assert not is_healthy(WORKER)
    with (
        running(map(here, WEB["command"]), env=env(WEB)) as web,
        running(map(here, WORKER["command"]), env=env(WORKER)) as worker,
    ):
        web.says("one-time link")
        worker.says("The worker is running")
        wait_for(lambda: is_healthy(WEB) and is_healthy(WORKER))
        execute(WEB, "readgauge", "site", "add", "news.example")
        token = execute(WEB, "readgauge", "token", "create", "--site", "news.example").stdout
        assert send(web.url, beacon(id="a1")) == 204
        headers = {"Authorization": f"Bearer {token.strip()}"}
        url = f"{web.url}/articles/a1/engagement"
        assert (
            wait_for(lambda: httpx.get(url, headers=headers, timeout=60).json().get("views")) == 1
        )
    assert (web.process.returncode, worker.process.returncode) == (0, 0)


def test_the_database_is_closed_and_its_password_is_new_each_time(tmp_path):
    assert "ports" not in DB
    assert DB["network_mode"] == "none"
    assert DB["volumes"][0].partition(":")[0] in COMPOSE["volumes"]
    entrypoint = tmp_path / "docker-entrypoint.sh"
    entrypoint.write_text('#!/bin/sh\necho "$POSTGRES_PASSWORD" "$@"\n')
    entrypoint.chmod(0o755)
    command = [part.replace("$$", "$") for part in DB["command"]]
    env = {"PATH": f"{tmp_path}:{Path(shutil.which('base64')).parent}:/bin"}
    first, second = (subprocess.check_output(command, env=env, text=True).split() for _ in "12")
    assert len(first[0]) >= 32
    assert first[0] != second[0]
    assert first[1:4] == ["postgres", "-c", "listen_addresses="]


def test_every_setting_reaches_the_services():
    assert set(WEB["environment"]) == set(map(variable_of, Settings.model_fields)) - {
        "READGAUGE_DATA_DIR"
    }


def test_the_lock_file_pins_every_requirement():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    pins = {}
    for pin in map(Requirement, (ROOT / "requirements.lock").read_text().splitlines()):
        if pin.marker is None or pin.marker.evaluate():
            pins[canonicalize_name(pin.name)] = str(pin.specifier).removeprefix("==")
    for text in [*project["dependencies"], *extras["cluster"], *extras["test"], *extras["dev"]]:
        wanted = Requirement(text)
        name = canonicalize_name(wanted.name)
        if name != project["name"]:
            assert name in pins and pins[name] in wanted.specifier, f"{text}: run `make lock`"
