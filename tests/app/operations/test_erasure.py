import io
import json

import pytest

from app.accounts.roles import Role
from app.accounts.users import add_user, set_role
from app.base.database import one, transaction
from app.operations import site_deletion
from app.operations.backup import back_up
from app.operations.restore import restore
from app.operations.site_deletion import purge_site
from app.operations.tables import our_tables, tables_with
from app.pageviews.worker import drain
from tests.beacons import beacon, count, receive

READER = 'zoë/"7"'


def rows_by_table(conn, condition, *values, tables):
    counts = {
        table.name: one(conn, f"SELECT count(*) FROM {table.name} t WHERE {condition}", values)[0]
        for table in tables
    }
    return {name: rows for name, rows in counts.items() if rows}


def test_a_reader_is_exported_and_erased_wherever_they_are(
    conn, site, other_site, read, client, command
):
    read(site, reader="another")
    before = client.get("/articles/a1/engagement").json()
    read(site, 40, reader=READER, answers={"after_read": 5})
    read(other_site, reader=READER)
    count(site, beacon(reader=READER, end=0))
    receive(site, beacon(reader=READER), beacon(reader=f"{READER}2", path="/b", end=0))

    records = json.loads(command("reader", "export", READER, "--site", site.domain))["records"]
    assert records == client.get("/site/reader", params={"id": READER}).json()["records"]
    assert [view["url"] for view in records["views"]] == ["https://news.example/a1"] * 2
    assert [[0, 600, 4000, 0]] in [view["trace"]["stops"] for view in records["views"]]
    assert len(records["beacons"]) == 2

    erased = client.delete("/site/reader", params={"id": READER}).json()["erased"]
    assert (erased["views"], erased["beacons"]) == (2, 2)
    drain()
    assert not any(client.get("/site/reader", params={"id": READER}).json()["records"].values())
    assert client.get("/articles/a1/engagement").json() == before
    assert one(conn, "SELECT count(*) FROM open_views").count == 1
    assert "views: 2" in command("reader", "erase", READER, "--site", other_site.domain)
    assert rows_by_table(conn, "t::text LIKE %s", "%zoë%", tables=our_tables(conn)) == {}


@pytest.mark.parametrize("reader", ["", "a\0b"])
def test_an_impossible_reader_is_refused(client, reader):
    assert client.delete("/site/reader", params={"id": reader}).status_code == 422


def test_only_admins_erase_export_and_delete(client_as, site):
    editor = client_as(site, "editor")
    assert editor.get("/site/reader?id=r").status_code == 403
    assert editor.delete("/site/reader?id=r").status_code == 403
    assert editor.delete("/site?confirm=news.example").status_code == 403
    assert editor.put("/site/retention", json={"view_months": 1}).status_code == 403


def test_a_deleted_site_leaves_no_row_and_takes_no_other(
    conn, site, other_site, read, client, client_as, reports
):
    for each in (site, other_site):
        read(each, 40)
        set_role(conn, each, add_user(conn, "both@news.example"), Role.VIEWER)
    set_role(conn, site, add_user(conn, "only@news.example"), Role.VIEWER)
    count(site, beacon(end=0))
    receive(site, beacon())
    other_client = client_as(other_site, "viewer")
    conn.execute("DELETE FROM procrastinate_jobs")
    before = reports(other_client)
    purge_site(other_site.id)

    assert client.delete("/site?confirm=other.example").status_code == 422
    assert client.delete("/site?confirm=news.example").status_code == 204
    assert client.get("/site").status_code == 401
    (queued,) = conn.execute("SELECT task_name, args FROM procrastinate_jobs")
    assert queued.task_name == "operations.purge_site"
    purge_site(**queued.args)
    assert rows_by_table(conn, "site_id = %s", site.id, tables=tables_with(conn, "site_id")) == {}
    assert conn.execute("SELECT email FROM users").fetchall() == [("both@news.example",)]
    assert reports(other_client) == before


def test_a_purge_stops_once_a_restore_brings_the_site_back(conn, site, read, tmp_path, monkeypatch):
    read(site)
    back_up(tmp_path / "backup")
    with transaction() as deleting:
        site_deletion.delete_site(deleting, site)

    def list_and_restore(_):
        restore(tmp_path / "backup")
        return our_tables(conn)

    monkeypatch.setattr(site_deletion, "our_tables", list_and_restore)
    purge_site(site.id)
    assert one(conn, "SELECT count(*) FROM views").count == 2


def test_every_table_of_a_site_is_within_reach_of_its_deletion(conn):
    """A new table needs a `site_id`, or a cascading key to a table that has one."""
    reached = {table.name for table in tables_with(conn, "site_id")} | {"sites"}
    cascading = conn.execute(
        """SELECT conrelid::regclass::text FROM pg_constraint
           WHERE confdeltype = 'c' AND confrelid = ANY(%s::regclass[])""",
        [list(reached)],
    )
    reached.update(name for (name,) in cascading)
    tables = {table.name for table in our_tables(conn) if not table.parent}
    assert {name for name in tables - reached if not name.startswith("procrastinate_")} <= {
        *("alembic_version", "commit_times", "fetch_turns", "thresholds"),
        *("users", "sessions", "password_links", "login_attempts"),
    }


def test_the_command_asks_before_it_deletes(conn, site, read, command, monkeypatch):
    read(site)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    with pytest.raises(SystemExit):
        command("site", "delete", site.domain)
    assert site.domain in command("site", "list")
    command("site", "delete", site.domain, "--yes")
    assert command("site", "list") == ""
    assert one(conn, "SELECT count(*) FROM views").count == 0
