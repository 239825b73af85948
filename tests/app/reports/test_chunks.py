"""The facts stay right through merges, a lost cache and an interrupted recomputation."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest

from app.base.database import transaction
from app.pageviews import restating
from app.reports import cache, compaction, engine, unpacked
from tests.beacons import BOUNCE, DEEP, SHALLOW, beacon, count


def levels(client):
    return list(client.get("/reports/levels").json()["views"].values())


def chunk_rows(conn):
    return sorted(row.row_count for row in conn.execute("SELECT row_count FROM fact_chunks"))


def test_a_merge_cancels_revisions_and_frees_the_cache(site, client, conn, monkeypatch):
    resumed = beacon(BOUNCE)
    count(site, resumed, beacon(SHALLOW))
    count(site, beacon(DEEP, view=resumed["view"], seq=2))
    assert (levels(client), chunk_rows(conn)) == ([0, 1, 1, 0], [2, 2])
    with ThreadPoolExecutor() as pool:
        for merging in [pool.submit(compaction.compact_all) for _ in range(3)]:
            merging.result()
    compaction.compact_all()
    assert (levels(client), chunk_rows(conn)) == ([0, 1, 1, 0], [2])
    monkeypatch.setattr(cache, "KEPT_SECONDS", -1)
    cache.prune(conn)
    assert len({file.stem for file in cache.cache_folder().iterdir()}) == 1


def test_many_batches_queue_a_merge(site, conn, run_jobs, monkeypatch):
    monkeypatch.setattr("app.reports.tally.CHUNKS_BETWEEN_MERGES", 3)
    for _ in range(3):
        count(site, beacon())
    run_jobs()
    assert chunk_rows(conn) == [3]


def test_a_report_outlives_its_cache_and_its_chunks(site, client, monkeypatch):
    count(site, beacon(DEEP))
    count(site, beacon(BOUNCE))
    assert levels(client) == [1, 0, 1, 0]
    for file in cache.cache_folder().iterdir():
        file.write_bytes(b"cut off by a crash")
    assert levels(client) == [1, 0, 1, 0]

    def merged_after_listing(*arguments):
        chunks = cache.list_chunks(*arguments)
        monkeypatch.setattr(engine, "list_chunks", cache.list_chunks)
        compaction.compact_all()
        shutil.rmtree(cache.cache_folder())
        return chunks

    monkeypatch.setattr(engine, "list_chunks", merged_after_listing)
    assert levels(client) == [1, 0, 1, 0]


def test_a_merged_day_outlives_its_unpacked_file(site, client):
    count(site, beacon(DEEP), beacon(BOUNCE))
    compaction.settle_site(site.id)
    assert levels(client) == [1, 0, 1, 0]
    (file,) = cache.cache_folder().glob("*.arrays")
    for size, is_restarted in product([0, 100, file.stat().st_size - 200], [False, True]):
        os.truncate(file, size)
        if is_restarted:
            unpacked.contents_of.cache_clear()
        assert levels(client) == [1, 0, 1, 0]
    file.unlink()
    assert levels(client) == [1, 0, 1, 0]


def test_too_many_groups_for_a_scan_give_the_same_figures(site, client, monkeypatch):
    count(site, beacon(DEEP), beacon(BOUNCE))
    compaction.settle_site(site.id)
    scanned = client.get("/reports/breakdown?by=device&by=referrer").json()
    monkeypatch.setattr("app.reports.scanning.MOST_GROUPS", 0)
    assert client.get("/reports/breakdown?by=device&by=referrer").json() == scanned
    assert scanned["rows"][0]["figures"]["views"] == 2


def test_recompute_resumes_while_views_come_and_reports_answer(site, client, command, monkeypatch):
    count(site, *(beacon(SHALLOW) for _ in range(5)), at=datetime.now(UTC) - timedelta(1))
    client.patch("/site", json={"bounce_seconds": 15}).raise_for_status()
    save, batches = restating.save_views, iter([True, False])

    def fail_in_the_second_batch(*arguments):
        save(*arguments)
        if not next(batches):
            raise OSError("cut off")

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="cut off"):
        patch.setattr(restating, "BATCH_VIEWS", 2)
        patch.setattr(restating, "save_views", fail_in_the_second_batch)
        command("recompute", "--site", site.domain)
    count(site, beacon(SHALLOW))
    assert levels(client) == [3, 3, 0, 0]
    assert "Recomputed 3 views" in command("recompute", "--site", site.domain)
    assert levels(client) == [6, 0, 0, 0]


def test_samples_begin_where_traces_do_and_need_no_random_ids(site, client, monkeypatch):
    count(site, *(beacon(BOUNCE) for _ in range(20)), at=datetime.now(UTC) - timedelta(9))
    with transaction() as conn:
        conn.execute("UPDATE views SET trace = NULL")
    count(site, *(beacon(DEEP, view=f"ffffffff{number:024x}") for number in range(12)))
    monkeypatch.setattr("app.reports.sampling.sample_traces.__defaults__", (4, ()))
    assert client.get("/reports/attention").json()["sample"] == {"views": 4, "of_views": 32}
