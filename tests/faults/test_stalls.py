"""A peer that falls silent, with its connection still open, holds up no one for long."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from app.base import database as connections
from app.base.database import one, transaction
from app.base.schema import current_revision, known_revisions, migrate
from app.collect import inbox
from app.pageviews import worker
from app.pageviews.eviction import evict_stalled
from benchmarks.faults.relay import relay_to
from tests.beacons import beacon, receive
from tests.conftest import environment, installation
from tests.processes import wait_for


@pytest.fixture
def relay(database, conn, site):
    """The code under test goes through it; `conn` does not."""
    with relay_to(database) as relay, environment(DATABASE_URL=relay.url):
        yield relay


@pytest.mark.parametrize("bytes_passed", [3000, 40_000, 100_000])
def test_a_batch_that_stalls_anywhere_is_counted_once(conn, site, relay, monkeypatch, bytes_passed):
    monkeypatch.setattr(worker, "STALL_SECONDS", 2)
    receive(site, *(beacon() for _ in range(100)))
    relay.bytes_until_stall = bytes_passed
    stop = threading.Event()
    counting = threading.Thread(target=worker.count_views, args=[stop])
    counting.start()
    try:
        wait_for(lambda: one(conn, "SELECT count(*) FROM views").count)
    finally:
        stop.set()
        counting.join()
    assert any(not line.flowing.is_set() for line in relay.lines)
    worker.drain()
    assert one(conn, "SELECT count(*) FROM views").count == 100
    assert one(conn, "SELECT sum(row_count) FROM fact_chunks").sum == 100


def test_only_sessions_that_hold_up_counting_are_ended(conn, database):
    with psycopg.connect(database) as reader, psycopg.connect(database) as collector:
        reader.execute("SELECT FROM inbox")
        collector.pgconn.exec_(b"BEGIN")
        collector.pgconn.exec_(inbox.COPY.encode())
        alive = "SELECT FROM pg_stat_activity WHERE pid = %s"
        evict_stalled(conn, 3600)
        assert conn.execute(alive, [collector.info.backend_pid]).rowcount

        def is_evicted():
            evict_stalled(conn, 0)
            return not conn.execute(alive, [collector.info.backend_pid]).rowcount

        wait_for(is_evicted)
        collector.close()
        assert reader.execute("SELECT 1").fetchone() == (1,)


def test_the_pool_replaces_stalled_connections(relay, monkeypatch):
    monkeypatch.setattr(connections, "CHECK_SECONDS", 0.5)
    with transaction(), transaction(), transaction():
        pass
    relay.stall()
    with transaction() as conn:
        assert one(conn, "SELECT 1") == (1,)


def test_migrations_that_start_together_run_once(postgres, tmp_path):
    with installation(postgres, "template0", tmp_path), ThreadPoolExecutor(2) as pool:
        for started in [pool.submit(migrate), pool.submit(migrate)]:
            started.result()
        with transaction() as conn:
            assert current_revision(conn) == known_revisions()[-1]
