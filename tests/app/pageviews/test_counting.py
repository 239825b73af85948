import random
import threading
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.accounts.sites import SiteChange, add_site, change_site
from app.articles.catalogue import list_articles
from app.pageviews import tally
from app.pageviews.engagement import article_engagement
from app.pageviews.views import select_views
from app.pageviews.worker import drain, drain_batch
from models_core.reading import Traces, measure
from tests.beacons import BOUNCE, DEEP, SHALLOW, beacon, count, receive


@pytest.fixture
def engagement(conn, site):
    def of(path="/a1", *days, on=site, **options):
        [article] = list_articles(conn, on, url=path).articles
        return article_engagement(conn, on, article, *days, **options)

    return of


def levels(engagement):
    return [level["views"] for level in engagement.levels.model_dump().values()]


def test_an_open_view_is_reading_now_and_in_no_average(site, engagement):
    first = beacon(BOUNCE, seq=0, end=0)
    count(site, first)
    shown = engagement()
    assert (shown.reading_now, shown.views, shown.dwell_seconds.mean) == (1, 0, None)
    assert shown.levels.bounce.share is None

    count(site, beacon(DEEP, view=first["view"]))
    shown = engagement()
    assert (shown.reading_now, levels(shown), shown.dwell_seconds.median) == (0, [0, 0, 1, 0], 20)
    assert [p.seconds for p in shown.paragraphs] == pytest.approx(
        [6, 6, 6, 6, 6, 10 / 3, 2, 2 / 3, 0, 0], abs=1e-3
    )


def test_a_silent_view_ends(site, engagement):
    count(site, beacon(SHALLOW, end=0), at=datetime.now(UTC) - timedelta(seconds=46))
    count(site, beacon(DEEP, end=0), at=datetime.now(UTC) - timedelta(seconds=30))
    assert (engagement().reading_now, levels(engagement())) == (1, [0, 1, 0, 0])


def test_a_view_that_resumes_months_later_keeps_its_day_and_reader(conn, site, engagement):
    first, then = beacon(BOUNCE), datetime(2025, 3, 31, 23, 0, tzinfo=UTC)
    count(site, first, at=then, reader=7)
    count(site, beacon(DEEP, view=first["view"], seq=2), reader=8)
    assert levels(engagement("/a1", then.date(), then.date())) == [0, 0, 1, 0]
    assert conn.execute("SELECT day, reader FROM views").fetchall() == [(then.date(), 7)]


def test_an_old_heartbeat_does_not_reopen_a_view(site, engagement):
    last = beacon(DEEP, seq=3)
    count(site, last)
    count(site, beacon(BOUNCE, view=last["view"], seq=1, end=0))
    assert (engagement().reading_now, levels(engagement())) == (0, [0, 0, 1, 0])


def test_days_follow_the_sites_zone(conn):
    site = add_site(conn, "news.example", timezone="Asia/Calcutta")
    for minute in (29, 30):
        count(site, beacon(), at=datetime(2025, 5, 1, 18, minute, tzinfo=UTC))
    assert [row.day.day for row in conn.execute("SELECT day FROM views ORDER BY 1")] == [1, 2]


def test_one_view_id_on_two_sites_is_two_views(conn, site, engagement):
    other, ours = add_site(conn, "other.example"), beacon(DEEP)
    count(site, ours)
    count(other, beacon(BOUNCE, view=ours["view"], seq=9, url="https://other.example/a1"))
    assert (levels(engagement()), levels(engagement(on=other))) == ([0, 0, 1, 0], [1, 0, 0, 0])


def test_a_home_page_is_a_view_but_no_article(conn, site):
    count(site, beacon(path="/", kind="page", teasers=[["/a1?utm_source=x", 1, 1500, 1]]))
    [row] = conn.execute("SELECT article_id, level, teasers FROM views")
    [target] = conn.execute("SELECT id, key FROM link_targets")
    assert (row, target.key) == ((None, None, [target.id, 1, 1500, 1]), "/a1")
    assert list_articles(conn, site).articles == []


@pytest.mark.parametrize("stub_first", [False, True])
def test_a_paywalls_stub_is_no_deep_read(site, engagement, run_jobs, stub_first):
    stub, full = [beacon([(200, 12)], paragraph_count=2)], [beacon(SHALLOW) for _ in range(3)]
    for view in stub + full if stub_first else full + stub:
        count(site, view)
    run_jobs()
    shown = engagement()
    assert (levels(shown), shown.paywalled_views, len(shown.paragraphs)) == ([0, 3, 0, 0], 1, 10)
    assert levels(engagement(include_paywalled=True)) == [0, 3, 1, 0]


def test_recompute_applies_new_thresholds_once(conn, site, engagement, command):
    resumed = beacon(BOUNCE)
    count(site, beacon(SHALLOW), beacon(DEEP), resumed)
    site = change_site(conn, site, SiteChange(bounce_seconds=15, read_seconds=1))
    count(site, beacon(SHALLOW, view=resumed["view"], seq=2))
    assert levels(engagement()) == [1, 1, 1, 0]

    assert "Recomputed 2 views" in command("recompute", "--site", site.domain)
    assert levels(engagement()) == [2, 0, 1, 0]
    assert engagement().paragraphs[6].read == pytest.approx(1 / 3)
    assert "Recomputed 0 views" in command("recompute", "--site", site.domain)


def test_a_beacon_that_fails_the_worker_is_set_aside(site, engagement, client, monkeypatch):
    def fussy(conn, changes, honest=tally.tally):
        honest(conn, changes)
        if any(view.campaign for view in changes.views):
            raise RuntimeError("a campaign")

    with monkeypatch.context() as patch:
        patch.setattr(tally, "tally", fussy)
        count(site, *(beacon() for _ in range(6)), beacon(path="/a1?utm_campaign=x"))
    assert engagement().views == 6
    [shown] = client.get("/site/set-aside").json()["beacons"]
    assert shown["error"] == "RuntimeError: a campaign"

    assert client.post("/site/set-aside/retry").json() == {"beacons": 1}
    assert client.get("/site/backlog").json()["beacons"] == 1
    drain()
    assert engagement().views == 7


def test_an_outage_sets_nothing_aside(site, engagement, monkeypatch):
    def full_disk(conn, changes):
        raise psycopg.errors.DiskFull

    receive(site, beacon())
    with monkeypatch.context() as patch, pytest.raises(psycopg.errors.DiskFull):
        patch.setattr(tally, "tally", full_disk)
        drain_batch()
    drain()
    assert engagement().views == 1


def beacons_of(stops, path, hidden_after):
    view = beacon()["view"]
    return [
        beacon(stops[:n], path=path, view=view, seq=n, end=n in (hidden_after, len(stops)))
        for n in range(len(stops) + 1)
    ]


def assert_sums_match(conn, shown, readings):
    """Against a plain recomputation from the stops that were sent."""
    rows = select_views(conn, "WHERE id = ANY(%s::uuid[])", [[r[-1]["view"] for r in readings]])
    traces = Traces.unpack(row.trace for row in rows)
    sent = sorted(reading[-1]["stops"] for reading in readings)
    assert (
        sorted(traces.stops.rows[traces.stops.of(i)].ravel().tolist() for i in range(len(rows)))
        == sent
    )
    m = measure(traces)
    assert levels(shown) == [(m.level == level).sum() for level in range(4)]
    assert shown.reading_now == 0
    assert shown.dwell_seconds.mean == pytest.approx(m.dwell_ms.mean() / 1000)
    assert shown.read_share.mean == pytest.approx(m.read_share.mean(), abs=1e-6)
    assert [p.seconds for p in shown.paragraphs] == pytest.approx(
        m.paragraph_ms.reshape(-1, 10).mean(axis=0) / 1000
    )


stop_lists = st.lists(st.tuples(st.integers(0, 3600), st.integers(1, 12)), min_size=1, max_size=4)


@settings(max_examples=15)
@given(st.lists(stop_lists, min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_any_order_and_repetition_gives_the_same_views(conn, site, engagement, all_stops, rng):
    path = f"/story-{beacon()['view']}"
    readings = [beacons_of(stops, path, rng.randrange(4)) for stops in all_stops]
    arrivals = [one for reading in readings for one in reading * rng.randint(1, 2)]
    rng.shuffle(arrivals)
    while arrivals:
        size = rng.randint(1, 6)
        count(site, *arrivals[:size])
        del arrivals[:size]
    assert_sums_match(conn, engagement(path), readings)


def test_several_workers_count_each_view_once(conn, site, engagement, monkeypatch):
    monkeypatch.setattr("app.pageviews.worker.BATCH_BEACONS", 25)
    rng = random.Random(0)
    readings = [
        beacons_of([(rng.randrange(3000), rng.randint(1, 9)) for _ in range(3)], "/a1", 1)
        for _ in range(100)
    ]
    arrivals = [one for reading in readings for one in reading * 2]
    rng.shuffle(arrivals)
    receive(site, *arrivals)
    workers = [threading.Thread(target=drain) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert_sums_match(conn, engagement(), readings)
