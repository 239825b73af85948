from collections import Counter

import pytest
from pytest import approx

from app.base.errors import NotEnoughData
from app.reports.pattern_names import name_of, pattern_names
from app.training.schedule import trainer
from tests.beacons import beacon, count
from tests.dask_cluster import dask_cluster

TOP, MIDDLE, BOTTOM, COMMENTS = (0, 4), (1400, 4), (2600, 4), (3400, 4)
THROUGH = [TOP, MIDDLE, BOTTOM]
BACK_AND_FORTH = [TOP, COMMENTS, TOP, MIDDLE, TOP, COMMENTS, TOP]


@pytest.fixture
def planted(site):
    for name, through, others in (("a1", 120, 20), ("b2", 20, 40)):
        stops = [THROUGH] * through + [BACK_AND_FORTH] * others
        count(site, *(beacon(each, path=f"/{name}", id=name) for each in stops))


def test_training_finds_and_names_the_patterns_and_each_articles_mix(
    site, planted, command, client
):
    assert client.get("/reports/patterns").json()["patterns"] == []
    assert "Reads to the end" in command("train", "patterns", "--site", site.domain)
    reply = client.get("/reports/patterns").json()
    first, second = reply["patterns"]
    assert (first["name"], second["name"]) == ("Reads to the end", "Jumps to the comments")
    assert (first["weight"], second["weight"]) == approx((0.7, 0.3), abs=0.01)
    assert first["typical"][0]["areas"] == ["top", "middle", "bottom"]
    assert first["transitions"]["bottom"]["leave"] > 0.99
    assert reply["held_out"]["2"] > reply["held_out"]["1"]
    mix = client.get("/reports/patterns?article=b2").json()["patterns"]
    assert [pattern["share"] for pattern in mix] == approx([1 / 3, 2 / 3], abs=0.01)
    none = client.get("/reports/patterns?country=IS").json()["patterns"]
    assert [pattern["share"] for pattern in none] == [None, None]


def test_the_scheduled_training_says_what_it_lacks(site, conn):
    count(site, beacon())
    with pytest.raises(NotEnoughData, match=r"50 ended views.* has 1\."):
        trainer("patterns")(conn, site)


def test_restarts_give_the_local_result_on_a_cluster_that_loses_a_worker(
    site, planted, conn, configure, monkeypatch
):
    monkeypatch.setattr("app.reports.patterns.CANDIDATES", range(1, 4))
    local = trainer("patterns")(conn, site)
    with dask_cluster() as cluster:
        configure(dask_scheduler=cluster.address)
        with cluster.losing_a_worker():
            assert trainer("patterns")(conn, site) == local


def test_names_are_plain_and_never_the_same():
    assert name_of([0, 1, 0]) == "Reads half and goes back up"
    assert name_of([0, 2]) == "Skips to the end"
    ways = [Counter(A=2), Counter(A=2, B=1), Counter(A=1)]
    assert pattern_names(ways) == ["A", "A, or b", "A (pattern 3)"]
