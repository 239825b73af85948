"""What keeps a command from starting is said in one line."""

import secrets
import socket

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from app.base.outside_url import libpq_url
from tests.conftest import environment, scratch_database


def test_a_busy_port_is_one_line(command):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit) as stop:
        port = taken.getsockname()[1]
        command("serve", "--port", port)
    assert stop.value.code == f"Error: Port {port} is in use. Choose another with --port."


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda url: make_conninfo(url, dbname="absent"), 'database "absent" does not exist'),
        (lambda url: "postgresql://localhost:hunter2/x@/news", "is no PostgreSQL URL"),
        (lambda url: "postgresql://user:hunter2@/news?schema=public", "no parameter 'schema'"),
        (lambda url: "mysql://user:hunter2@/news", "DATABASE_URL is no PostgreSQL URL"),
        (lambda url: "postgresql://user:hunter2%zz@/news", "DATABASE_URL is no PostgreSQL URL"),
    ],
)
def test_a_wrong_database_url_is_one_line(command, database, spoil, message):
    with environment(DATABASE_URL=spoil(database)), pytest.raises(SystemExit) as stop:
        command("worker")
    assert message in stop.value.code
    assert "\n" not in stop.value.code
    assert "hunter2" not in stop.value.code


def test_a_newer_database_and_an_unknown_site_are_one_line(command, conn):
    with pytest.raises(SystemExit, match=r"Error: There is no site nope.example"):
        command("site", "retention", "nope.example")
    conn.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(
        SystemExit, match=r"Error: The database is from a newer release \(schema 99"
    ):
        command("serve", "--port", 0)


@pytest.mark.parametrize(
    "url",
    [
        "postgres://u:p%40@localhost:1/d?sslmode=require",
        " postgresql+psycopg2://u:p%40@localhost:1/d?ssl=true\r\n",
        "postgresql+asyncpg://u:p%40@localhost:1/d?ssl=require",
        "jdbc:postgresql://localhost:1/d?user=u&password=p%40&sslmode=require",
        "host=localhost port=1 user=u password=p@ dbname=d sslmode=require",
    ],
)
def test_the_usual_spellings_name_one_database(url):
    assert conninfo_to_dict(libpq_url(url)) == {
        **{"user": "u", "password": "p@", "host": "localhost", "port": "1"},
        **{"dbname": "d", "sslmode": "require"},
    }


@pytest.fixture
def plain_user(postgres):
    name = f"readgauge_test_{secrets.token_hex(6)}"
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{name}'")
        yield name
        admin.execute(f"DROP ROLE {name}")


def test_a_user_who_is_no_superuser_needs_a_database_of_their_own(
    postgres, plain_user, command, tmp_path
):
    def refusal():
        with pytest.raises(SystemExit) as stop:
            command("site", "add", "news.example")
        assert "\n" not in stop.value.code
        return stop.value.code

    with (
        scratch_database(postgres) as (name, url),
        psycopg.connect(url, autocommit=True) as admin,
        environment(DATABASE_URL=make_conninfo(url, user=plain_user, password=plain_user)),
    ):
        assert "must own the database" in refusal()
        admin.execute(f"ALTER DATABASE {name} OWNER TO {plain_user}")
        admin.execute("CREATE TABLE users ()")
        assert 'Another program uses this database: relation "users"' in refusal()
        admin.execute("DROP TABLE users")
        admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        assert "read-only" in refusal()
        admin.execute(f"ALTER DATABASE {name} RESET ALL")

        command("site", "add", "news.example")
        command("backup", tmp_path / "backup")
        command("restore", tmp_path / "backup", "--force")
        assert "news.example" in command("site", "list")
