"""Fixtures for every test. A test that asks for `database` gets an empty one of its own."""

import asyncio
import os
import secrets
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from procrastinate.periodic import PeriodicDeferrer
from psycopg.conninfo import make_conninfo

from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.tokens import create_token
from app.articles.destinations import FetchFailed
from app.base import jobs, proxies
from app.base.database import connect, database_url, disconnect, transaction
from app.base.schema import migrate
from app.base.settings import Settings, settings, variable_of

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
hypothesis_settings.load_profile("seeded")


def forget_settings():
    settings.cache_clear()
    proxies.is_trusted_proxy.cache_clear()
    disconnect()


@contextmanager
def environment(**variables):
    """Set variables, or unset those given as None, for this process and its children."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            if value is None:
                patch.delenv(name, raising=False)
            else:
                patch.setenv(name, str(value))
        forget_settings()
        try:
            yield
        finally:
            forget_settings()


@pytest.fixture(scope="session", autouse=True)
def no_own_settings(tmp_path_factory):
    """No test meets the settings, or the data, of whoever runs it."""
    unset = dict.fromkeys(map(variable_of, Settings.model_fields))
    with environment(**unset | {"READGAUGE_DATA_DIR": tmp_path_factory.mktemp("data")}):
        yield


@pytest.fixture(autouse=True)
def offline_fetcher(monkeypatch):
    """Whatever hosts a test's sites have, the fetcher finds none but this machine."""

    def look_up(host, port):
        if host not in ("localhost", "127.0.0.1"):
            raise FetchFailed(f"Tests look up no {host}.")
        return ["127.0.0.1"]

    monkeypatch.setattr("app.articles.destinations.look_up", look_up)


@pytest.fixture
def configure(monkeypatch):
    """`configure(collect_rate_limit=5)` changes settings for the rest of the test."""

    def change(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"READGAUGE_{name.upper()}", str(value))
        forget_settings()

    yield change
    forget_settings()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """The URL of a server on which tests may create databases."""
    if url := os.environ.get("READGAUGE_TEST_DATABASE_URL"):
        return url
    with environment(DATABASE_URL=None, READGAUGE_DATA_DIR=tmp_path_factory.mktemp("postgres")):
        with connect(autocommit=True) as admin:
            # Creating and dropping a database for each test would mostly wait for the disk.
            admin.execute("ALTER SYSTEM SET fsync = off")
            admin.execute("SELECT pg_reload_conf()")
        return database_url()


@contextmanager
def scratch_database(postgres, template="template0"):
    name = f"readgauge_test_{secrets.token_hex(6)}"
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield name, make_conninfo(postgres, dbname=name)
    finally:
        with psycopg.connect(postgres, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def template(postgres):
    with scratch_database(postgres) as (name, url):
        with environment(DATABASE_URL=url):
            migrate()
        yield name


@contextmanager
def installation(postgres, template, data_dir):
    """A migrated, empty database that the code under test uses. For fixtures of any scope."""
    with (
        scratch_database(postgres, template) as (_, url),
        environment(DATABASE_URL=url, READGAUGE_DATA_DIR=data_dir),
    ):
        yield url


@pytest.fixture
def database(postgres, template, tmp_path):
    with installation(postgres, template, tmp_path / "data") as url:
        yield url


@pytest.fixture
def conn(database):
    """Commits every statement, so that routes, jobs and commands see what a test has set up."""
    with connect(autocommit=True) as connection:
        yield connection


@pytest.fixture
def site(database):
    with transaction() as connection:
        return add_site(connection, "news.example")


@pytest.fixture(scope="session")
def api():
    from app.server.api import create_api

    return create_api()


@pytest.fixture
def client_as(api, database):
    """`client_as(site, "viewer")` is a REST client with such a token."""

    def make(site, role):
        with transaction() as connection:
            token = create_token(connection, site, Role(role))
        return TestClient(api, headers={"Authorization": f"Bearer {token}"})

    return make


@pytest.fixture
def client(client_as, site):
    return client_as(site, "admin")


@pytest.fixture
def command(database, capsys, monkeypatch):
    """`command("site", "add", …)` runs the command line in this process and returns its stdout.

    A failure raises SystemExit, whose `code` is the message.
    """
    from app.main import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["readgauge", *map(str, arguments)])
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
        return capsys.readouterr().out

    return run


@pytest.fixture
def run_jobs(database, monkeypatch):
    """Runs the queued jobs that are due. No schedule fires, whatever the time of day."""
    monkeypatch.setattr(PeriodicDeferrer, "get_previous_tasks", lambda self, at: ())
    return lambda: asyncio.run(jobs.run_jobs(wait=False))


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("READGAUGE_TEST_DATA")):
        pytest.skip("needs the public data sets: set READGAUGE_TEST_DATA to their folder")
    return Path(folder)
