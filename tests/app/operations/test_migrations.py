"""Upgrades of a filled database: one step at a time, two at once, and one that is cut off."""

import sys

import pytest

from app.base.database import connect, one
from app.base.errors import Conflict
from app.base.schema import current_revision, known_revisions, migrate
from app.operations.tables import our_tables
from tests.conftest import environment, scratch_database
from tests.processes import running, wait_for

MIGRATE = [sys.executable, "-c", "from app.base.startup import start; start()"]
SCHEMA_TABLES = ("alembic_version", "procrastinate_")


def fill_empty_tables(source, target):
    """Copy what the target's schema has room for, as if that release had been used."""
    target.execute("SET session_replication_role = replica")
    present = {table.name: table for table in our_tables(target)}
    for table in our_tables(source):
        if table.parent in present and table.name not in present:
            target.execute(f"CREATE TABLE {table.name} PARTITION OF {table.parent} {table.bounds}")
    for table in our_tables(source):
        if table.name not in present or table.parent or table.name.startswith(SCHEMA_TABLES):
            continue
        if not one(target, f"SELECT count(*) FROM {table.name}").count:
            columns = ", ".join(set(table.columns) & set(present[table.name].columns))
            with (
                source.cursor().copy(
                    f"COPY (SELECT {columns} FROM {table.name}) TO STDOUT"
                ) as rows,
                target.cursor().copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy,
            ):
                for row in rows:
                    copy.write(row)


def row_counts(conn):
    return {
        table.name: one(conn, f"SELECT count(*) FROM {table.name}").count
        for table in our_tables(conn)
    }


@pytest.fixture
def empty(postgres):
    with scratch_database(postgres) as (_, url):
        yield url


def test_a_filled_database_goes_through_every_migration(conn, site, read, client, reports, empty):
    for age in (0, 70):
        read(site, age, reader="r", answers={"after_read": 4})
    before = reports(client)
    with environment(DATABASE_URL=empty), connect(autocommit=True) as old:
        migrate(known_revisions()[0])
        for revision in known_revisions()[1:]:
            counts = row_counts(old)
            migrate(revision)
            assert current_revision(old) == revision
            assert counts.items() <= row_counts(old).items()
            fill_empty_tables(conn, old)
        assert reports(client) == before


def test_a_killed_upgrade_changes_nothing_and_two_at_once_both_succeed(empty):
    def waiting():
        query = """SELECT count(*) FROM pg_stat_activity
                   WHERE datname = current_database() AND wait_event_type = 'Lock'"""
        return one(watcher, query).count

    with environment(DATABASE_URL=empty), connect(autocommit=True) as watcher, connect() as blocker:
        migrate("0002")
        counts = row_counts(watcher)
        # Only the last migration touches this table, so the upgrade stalls near its end.
        blocker.execute("LOCK procrastinate_jobs")
        with running(MIGRATE) as killed:
            wait_for(lambda: waiting() == 1)
            killed.process.kill()
        assert current_revision(watcher) == "0002"
        assert {table.name for table in our_tables(watcher)} == set(counts)

        with running(MIGRATE) as first, running(MIGRATE) as second:
            wait_for(lambda: waiting() == 3)
            blocker.rollback()
            assert (first.process.wait(), second.process.wait()) == (0, 0)
            assert (first.output + second.output).count("Upgrading the database") == 1
        assert current_revision(watcher) == known_revisions()[-1]


def test_a_database_that_cannot_hold_all_text_is_refused(postgres):
    template = "template0 ENCODING LATIN1 LOCALE 'C'"
    with (
        scratch_database(postgres, template) as (_, url),
        environment(DATABASE_URL=url),
        pytest.raises(Conflict, match="encoding is LATIN1"),
    ):
        migrate()
