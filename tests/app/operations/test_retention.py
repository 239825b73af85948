import pytest

from app.base.database import connect
from app.operations import retention
from app.operations.readers import export_reader
from app.operations.retention import Retention, apply_retention, set_retention
from app.operations.tables import our_tables, tables_with

AGES = (0, 100, 500)


def stored(conn, site):
    """Whether each view has its trace, by its age in days."""
    query = "SELECT DISTINCT day, trace IS NOT NULL FROM views WHERE site_id = %s"
    return {(site.today() - day).days: has for day, has in conn.execute(query, [site.id])}


def partitions(conn):
    return sum(table.parent == "views" for table in our_tables(conn))


@pytest.fixture
def history(site, other_site, read):
    for age in AGES:
        read(site, age)
        read(other_site, age)


def test_nothing_goes_unless_it_was_chosen(conn, site, history, client):
    assert client.get("/site/retention").json() == {"trace_months": None, "view_months": None}
    apply_retention()
    assert stored(conn, site) == dict.fromkeys(AGES, True)


def test_reports_keep_their_history(conn, site, other_site, history, client, reports, command):
    before = reports(client)
    assert client.put("/site/retention", json={"trace_months": 2, "view_months": 13}).is_success
    apply_retention()
    assert stored(conn, site) == {0: True, 100: False}
    assert stored(conn, other_site) == dict.fromkeys(AGES, True)
    for path in ("/articles/a1/engagement", "/articles"):
        assert reports(client)[path] == before[path]

    command("site", "set", site.domain, "--bounce-seconds", 1)
    assert "Recomputed 2 views" in command("recompute", "--site", site.domain)
    engagement = client.get("/articles/a1/engagement").json()
    assert (engagement["views"], engagement["levels"]["bounce"]["views"]) == (6, 2)


def test_a_month_is_dropped_whole_once_no_site_needs_it(conn, site, other_site, history):
    set_retention(conn, site, Retention(view_months=2))
    set_retention(conn, other_site, Retention(view_months=13))
    with connect() as backup:
        backup.execute("SELECT FROM views")
        apply_retention()
    assert partitions(conn) == 3
    assert stored(conn, site) == {0: True}
    apply_retention()
    assert partitions(conn) == 2
    assert stored(conn, other_site) == {0: True, 100: True}


def test_a_limit_that_is_taken_back_during_the_run_deletes_no_more(
    conn, site, history, monkeypatch
):
    def then_take_it_back(*arguments, delete=retention._delete_next_day):
        day = delete(*arguments)
        set_retention(conn, site, Retention())
        return day

    monkeypatch.setattr(retention, "_delete_next_day", then_take_it_back)
    set_retention(conn, site, Retention(view_months=1))
    apply_retention()
    assert stored(conn, site) == {0: True, 100: True}


def test_a_readers_id_goes_with_their_views_but_not_from_imports(conn, site, read, client):
    for age in (0, 100):
        read(site, age, reader=f"tracked {age}", answers={"after_read": 4})
    imported = "reader,article,time,dwell_seconds\nimported,a1,2018-03-01,30\n"
    assert client.post("/imports/readings", content=imported).is_success

    def tables_naming(reader):
        return {name for name, rows in export_reader(conn, site, reader).records.items() if rows}

    named = {reader: tables_naming(reader) for reader in ("tracked 0", "tracked 100", "imported")}
    assert named["tracked 100"] == {table.name for table in tables_with(conn, "reader_id")}
    set_retention(conn, site, Retention(view_months=2))
    apply_retention()
    assert {reader: tables_naming(reader) for reader in named} == named | {"tracked 100": set()}


def test_the_first_kept_day_is_whole(conn, site, read):
    query = "SELECT %(today)s - (%(today)s - interval '3 months')::date"
    (edge,) = conn.execute(query, {"today": site.today()}).fetchone()
    read(site, edge)
    read(site, edge + 1)
    set_retention(conn, site, Retention(view_months=3))
    apply_retention()
    assert stored(conn, site) == {edge: True}


def test_the_command_changes_only_what_it_is_given(site, command):
    command("site", "retention", site.domain, "--traces", 3, "--views", 13)
    shown = command("site", "retention", site.domain, "--views", "forever")
    assert shown == "Traces: 3 months\nViews: forever\n"
    with pytest.raises(SystemExit, match="neither 1 to 1200 months"):
        command("site", "retention", site.domain, "--views", 0)


@pytest.mark.parametrize("months", [0, -1, 10**20, 1.5, True, "13"])
def test_odd_months_are_refused(client, months):
    assert client.put("/site/retention", json={"view_months": months}).status_code == 422
