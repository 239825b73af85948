"""Installs the last commit in each way that users do, and runs the main job on it.

This takes minutes and needs the network, so it runs only by `make check-install`. It needs
bubblewrap, the oldest and the newest supported Python on the PATH, and a user who is not root.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import pytest
from uv import find_uv_bin

from app.base.private_postgres.binaries import system_folders
from tests import ROOT
from tests.beacons import beacon
from tests.processes import running, send, wait_for

pytestmark = pytest.mark.timeout(3600)

CLASSIFIERS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["classifiers"]
OLDEST, *_, NEWEST = re.findall(r"Python :: (3\.\d+)", " ".join(CLASSIFIERS))

USE_EVERY_MODULE = """
import importlib, pkgutil, re, scipy.sparse, app, models_core
for package in (app, models_core):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        # These need a migration in progress, certain processors, or an extra.
        if not re.search("migrations|_avx|dask", module.name):
            importlib.import_module(module.name)
import lightgbm
counts = scipy.sparse.csr_matrix([[3, 0, 1], [0, 4, 1]])
print(models_core.LDA(n_topics=2, n_iter=5).fit(counts).components_.shape)
"""


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    assert os.geteuid() != 0, "run this as a user who is not root"
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", ROOT, folder)
    run(find_uv_bin(), "build", "--quiet", "--python", sys.executable, cwd=folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "sdist", "git"])
def venv(request, clone, tmp_path_factory):
    """With the newest libraries that pyproject.toml allows, as a plain install takes them."""
    python, source = {
        "wheel": (sys.executable, *clone.glob("dist/*.whl")),
        "sdist": (NEWEST, *clone.glob("dist/*.tar.gz")),
        "git": (OLDEST, f"git+{clone.as_uri()}"),
    }[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    run(find_uv_bin(), "venv", "--quiet", "--python", python, folder)
    run(find_uv_bin(), "pip", "install", "--quiet", "--python", folder, source, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


def test_every_file_is_there_and_every_module_loads(clone, venv):
    (packages,) = venv.glob("lib/python*/site-packages")
    tracked = run("git", "ls-files", "app", "migrations", "models_core", cwd=clone).split()
    wanted = {re.sub("^migrations", "app/migrations", name) for name in tracked}
    missing = {name for name in wanted if not (packages / name).exists()}
    assert {Path(name).suffix for name in missing} <= {".pyx", ".pxd", ".pxi"}, missing
    assert run(venv / "bin/python", "-c", USE_EVERY_MODULE, cwd=venv) == "(2, 3)\n"


@pytest.mark.parametrize("programs", ["the system's", "conda-forge's"])
def test_the_main_job(venv, home, tmp_path, programs):
    assert system_folders(), "install PostgreSQL"
    hidden = [] if programs == "the system's" else system_folders()
    hide = [word for folder in hidden for word in ("--tmpfs", folder)]
    readgauge = ["bwrap", "--dev-bind", "/", "/", *hide, venv / "bin/readgauge"]
    env = {name: value for name, value in os.environ.items() if name.startswith(("SSL_", "LD_"))}
    env |= {"PATH": os.defpath, "HOME": str(home), "READGAUGE_FETCH_ARTICLES": "false"}
    here = {"env": env, "cwd": tmp_path}
    data = home / ".local/share/readgauge"
    shutil.rmtree(data, ignore_errors=True)

    run(*readgauge, "site", "add", "news.example", **here)
    launched = (data / "postgres/cluster/postmaster.opts").read_text()
    assert launched.startswith(str(home)) == bool(hidden)
    # Not in bubblewrap, which passes no signal on. The cluster's version picks the programs.
    with running([venv / "bin/readgauge", "serve", "--port", 0], **here) as server:
        token = run(*readgauge, "token", "create", "--site", "news.example", **here).strip()
        assert send(server.url, beacon(id="a1")) == 204
        with httpx.Client(base_url=server.url, follow_redirects=True, timeout=60) as browser:
            page = browser.get(server.says(r"one-time link: (\S+)\n")[1]).raise_for_status().text
            assets = re.findall(r'(?:href|src)="([^"]+\.(?:css|js)\b[^"]*)"', page)
            assert assets
            for asset in [*assets, "/rg.js"]:
                browser.get(asset).raise_for_status()
            browser.headers["Authorization"] = f"Bearer {token}"
            wait_for(lambda: browser.get("/articles/a1/engagement").json().get("views") == 1)
            browser.get("/reports/today").raise_for_status()
    assert server.process.returncode == 0
    assert not (data / "postgres/cluster/postmaster.pid").exists()
