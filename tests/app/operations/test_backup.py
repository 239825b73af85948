import json
import stat
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from app.accounts.sites import add_site, list_sites
from app.articles.store import store_articles
from app.base.database import connect, one, transaction
from app.base.errors import BadInput, Conflict
from app.base.logs import configure_logs
from app.base.schema import current_revision, known_revisions, migrate
from app.links.training import train_links
from app.operations.archive import MANIFEST
from app.operations.backup import LEFT_OUT, back_up
from app.operations.restore import restore
from app.operations.tables import other_tables, our_tables
from app.pageviews.worker import drain
from app.training.store import _cache as models_in_memory
from benchmarks.links_site import simulate_beacons, simulate_stories
from tests.beacons import beacon, count, receive
from tests.conftest import environment, scratch_database
from tests.models_core.engagement.simulated import simulate
from tests.processes import wait_for


@pytest.fixture
def elsewhere(postgres, tmp_path):
    """Within `with elsewhere():`, the database is another, which has no tables yet."""

    @contextmanager
    def empty_database():
        with (
            scratch_database(postgres) as (_, url),
            environment(DATABASE_URL=url, READGAUGE_DATA_DIR=tmp_path / "elsewhere"),
        ):
            yield

    return empty_database


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups/readgauge.backup"


def contents():
    with transaction() as conn:
        return {
            table.name: sorted(conn.execute(f"SELECT t::text FROM {table.name} t"))
            for table in our_tables(conn)
            if table.name not in LEFT_OUT
        }


def test_a_round_trip_keeps_every_row_report_and_prediction_but_no_salt(
    conn, site, other_site, read, client, reports, command, elsewhere, file
):
    for age in (0, 1, 70):
        read(site, age, reader="r", segments=["subscriber"], answers={"after_read": 4})
        read(other_site, age)
    count(site, beacon(path="/open", end=0))
    conn.execute("UPDATE open_views SET seen_at = now() + interval '1 hour'")  # It stays open.
    receive(site, beacon(path="/waiting"))
    salt = b"a salt that must stay here"
    conn.execute("INSERT INTO salts VALUES (%s, current_date, %s)", [site.id, salt])
    archive = simulate(40)
    for kind in ("articles", "history"):
        client.post(f"/imports/{kind}", content="\n".join(map(json.dumps, archive)))
    command("train", "engagement", "--site", site.domain)

    def prediction():
        draft = {"text": archive[0]["text"]}
        return client.post("/predict/engagement", json=draft).raise_for_status().json()

    before, predicted, rows = reports(client), prediction(), contents()

    command("backup", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with zipfile.ZipFile(file) as saved:
        assert not any(salt in saved.read(name) for name in saved.namelist())
    with elsewhere():
        command("restore", file)
        assert contents() == rows
        assert reports(client) == before
        models_in_memory.clear()
        assert prediction() == predicted
        with transaction() as restored:
            assert add_site(restored, "third.example").id == 3
        read(site, 70)
        assert client.get("/articles/a1/engagement").json()["views"] == 8


def test_a_link_model_ranks_and_suggests_the_same_after_a_round_trip(
    conn, site, client, elsewhere, file
):
    stories, random = simulate_stories(site.domain, 30), np.random.default_rng(0)
    store_articles(conn, site, [story.record for story in stories])
    count(site, *(b for story in stories for b in simulate_beacons(site.domain, story, 40, random)))
    with transaction() as training:
        train_links(training, site)

    def links():
        models_in_memory.clear()
        draft = client.post("/predict/links", json={"html": stories[-1].record.html})
        return draft.json(), client.get(f"/articles/{stories[-1].record.id}/links").json()

    before = links()
    assert all(reply["model"] and reply["links"] for reply in before)
    back_up(file)
    with elsewhere():
        restore(file)
        assert links() == before


def test_from_the_private_server_to_an_outside_one(tmp_path, command, elsewhere, file, read):
    with environment(DATABASE_URL=None, READGAUGE_DATA_DIR=tmp_path / "private"):
        command("site", "add", "news.example")
        with transaction() as conn:
            (site,) = list_sites(conn)
        read(site)
        rows = contents()
        command("backup", file)
    with elsewhere():
        command("restore", file)
        assert contents() == rows


def test_under_load_a_backup_is_of_one_moment(conn, site, client, read, elsewhere, file):
    stop, rounds = threading.Event(), []

    def keep_reading():
        while not stop.is_set():
            # Each round falls in a new month, so partitions are added all the while.
            read(site, 31 * len(rounds))
            rounds.append(True)

    def wait_for_a_round(done, total):
        if done % 12 == 0:
            seen = len(rounds)
            wait_for(lambda: len(rounds) > seen)

    with ThreadPoolExecutor() as pool:
        load = pool.submit(keep_reading)
        try:
            wait_for(lambda: rounds)
            acknowledged = 2 * len(rounds)
            back_up(file, progress=wait_for_a_round)
        finally:
            stop.set()
        load.result()
    with elsewhere():
        restore(file)
        drain()
        with transaction() as restored:
            views = one(restored, "SELECT count(*) FROM views").count
        assert acknowledged <= views < 2 * len(rounds)
        assert client.get("/articles/a1/engagement").json()["views"] == views


def test_restore_overwrites_only_when_asked_and_only_what_is_ours(conn, site, read, command, file):
    conn.execute("CREATE TABLE notes AS SELECT 1 AS site_id")
    read(site)
    command("backup", file)
    backed_up = contents()
    read(site, 100)
    later = contents()
    with pytest.raises(SystemExit, match="pass --force"):
        command("restore", file)
    assert contents() == later

    conn.execute("UPDATE alembic_version SET version_num = '9999'")
    conn.execute("UPDATE notes SET site_id = 2")
    command("restore", file, "--force")
    assert contents() == backed_up
    assert conn.execute("SELECT * FROM notes").fetchall() == [(2,)]


def test_a_restore_gives_way_to_a_request_that_needs_what_it_has_locked(conn, site, file):
    back_up(file)
    waiting = """SELECT FROM pg_stat_activity
                 WHERE datname = current_database() AND wait_event_type = 'Lock'"""
    with ThreadPoolExecutor() as pool:
        with connect() as request:
            request.execute("SELECT FROM tokens")
            restoring = pool.submit(restore, file, replace=True)
            wait_for(lambda: conn.execute(waiting).rowcount)
            assert list_sites(request) == [site]
        restoring.result()


def test_the_backup_of_an_older_release_is_migrated(database, elsewhere, file):
    with elsewhere():
        migrate("0002")
        with transaction() as conn:
            site = add_site(conn, "old.example")
        back_up(file)
    restore(file)
    with connect() as conn:
        assert list_sites(conn) == [site]
        assert current_revision(conn) == known_revisions()[-1]


def test_a_failed_backup_leaves_the_earlier_one(site, file):
    back_up(file)
    earlier = file.read_bytes()

    def fill_the_disk(done, total):
        if done == 5:
            raise OSError(28, "No space left on device")

    with pytest.raises(BadInput, match="No space left"):
        back_up(file, progress=fill_the_disk)
    assert list(file.parent.iterdir()) == [file]
    assert file.read_bytes() == earlier


def test_a_backup_replaces_no_other_kind_of_file_and_needs_an_installation(site, file, elsewhere):
    file.write_text("a draft")
    with pytest.raises(Conflict, match="is no backup"):
        back_up(file)
    with pytest.raises(BadInput, match="no ordinary file"):
        back_up(file.parent)
    with elsewhere(), pytest.raises(Conflict, match="holds no Readgauge"):
        back_up(file, replace=True)
    assert file.read_text() == "a draft"


def rewritten(file, member, change):
    copy = file.with_suffix(".changed")
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, change(content) if name == member else content)
    return copy


def test_a_bad_file_changes_nothing(site, read, file):
    read(site)
    back_up(file)
    read(site)
    rows = contents()
    cut = file.with_suffix(".cut")
    cut.write_bytes(file.read_bytes()[:-100])
    for spoil in (
        lambda: cut,
        lambda: rewritten(file, "tables/sites", lambda content: content[:-9]),
        lambda: rewritten(file, MANIFEST, lambda text: text.replace(b'"sites"', b'"sites; --"')),
    ):
        with pytest.raises(BadInput, match="damaged"):
            restore(spoil(), replace=True)
    newer = rewritten(
        file, MANIFEST, lambda text: json.dumps(json.loads(text) | {"revision": "9999"})
    )
    with pytest.raises(Conflict, match="backup is from a newer release"):
        restore(newer, replace=True)
    with pytest.raises(BadInput, match="cannot be read"):
        restore(file.with_suffix(".absent"))
    assert contents() == rows


def test_every_table_that_migrations_and_views_create_is_ours(conn, site, read):
    read(site)
    assert other_tables(conn) == []


def test_a_table_that_is_left_out_is_named(conn, file, capsys):
    conn.execute("CREATE TABLE notes ()")
    configure_logs()
    back_up(file)
    assert "notes" in capsys.readouterr().err


def test_the_database_of_another_program_is_left_alone(site, command, elsewhere, file):
    back_up(file)
    with elsewhere():
        with transaction() as conn:
            conn.execute("CREATE TABLE alembic_version AS SELECT 'ae1027a6acf' AS version_num")
        for arguments in (["restore", file, "--force"], ["site", "list"], ["backup", file]):
            with pytest.raises(SystemExit, match="nother program"):
                command(*arguments)
