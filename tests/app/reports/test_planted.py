"""Reports find what was planted, and are not misled by audience or by thin figures."""

from datetime import UTC, datetime, time, timedelta
from functools import partial

import pytest
from pytest import approx

from app.accounts.sites import add_site
from app.base.database import transaction
from app.collect.readers import Device
from tests.beacons import BOUNCE, DEEP, beacon, count, receive
from tests.clock import zone_at_noon

WHOLE = [(y, 6) for y in range(0, 3000, 300)]


@pytest.fixture
def site(database):
    with transaction() as conn:
        return add_site(conn, "news.example", timezone=zone_at_noon())


def views(name, read, unread):
    return [beacon(stops, path=f"/{name}", id=name) for stops in [DEEP] * read + [BOUNCE] * unread]


def ranking(client, **query):
    rows = client.get("/reports/articles", params=query).json()["rows"]
    return {row["article"]["id"]: row["figures"] for row in rows}


def test_few_views_top_no_ranking_by_rate(site, client):
    count(site, *views("lucky", 3, 0), *views("unlucky", 0, 3))
    count(site, *views("good", 9, 21), *views("poor", 3, 27))
    for sort in ("read_rate", "read_rate_against_usual", "dwell"):
        assert list(ranking(client, sort=sort)) == ["good", "poor", "lucky", "unlucky"]
        assert list(ranking(client, sort=sort, order="asc")) == ["poor", "good", "unlucky", "lucky"]


def test_an_audience_is_not_mistaken_for_writing(site, client):
    count(site, *views("rest", 240, 60), *views("for-desks", 42, 18))
    count(site, *views("rest", 60, 240), *views("for-phones", 27, 33), device=Device.MOBILE)
    assert next(iter(ranking(client, sort="read_rate"))) == "for-desks"
    against_usual = ranking(client, sort="read_rate_against_usual")
    assert list(against_usual) == ["for-phones", "rest", "for-desks"]
    assert against_usual["for-phones"]["read_rate"]["usual"] == approx(87 / 360, abs=0.02)
    assert against_usual["for-desks"]["read_rate"]["usual"] == approx(282 / 360, abs=0.02)


def test_today_shapes_what_is_usual_only_on_a_young_site(site, client, monkeypatch):
    def usual():
        return ranking(client)["new"]["read_rate"]["usual"]

    count(site, *views("old", 10, 30), at=datetime.now(UTC) - timedelta(2))
    count(site, *views("new", 40, 0))
    assert usual() == approx(50 / 80, abs=0.01)
    monkeypatch.setattr("app.reports.usual.ENOUGH_VIEWS", 40)
    assert usual() == approx(10 / 40, abs=0.01)


def test_a_list_that_was_taken_for_an_article_is_not_ranked(site, client, conn):
    count(site, *views("story", 1, 0), *views("section", 2, 0))
    conn.execute("UPDATE articles SET kind = 'page' WHERE public_id = 'section'")
    assert list(ranking(client)) == ["story"]


def test_the_paragraphs_that_stand_out(site, client):
    everywhere = [WHOLE[:2], WHOLE[:5]] * 12 + [WHOLE] * 20
    count(site, *(beacon(stops, path="/other") for stops in everywhere * 2))
    leaves, rereads = WHOLE[:4], [*WHOLE, (800, 4)]
    skips = [*WHOLE[:5], (2300, 6), (2600, 6)]
    planted = everywhere + [leaves, rereads, skips] * 15
    count(site, *(beacon(stops, id="a1") for stops in planted))
    reply = client.get("/articles/a1/paragraphs").json()
    assert (reply["leave_at"], sorted(reply["reread"]), reply["skipped"]) == ([3], [2, 3], [6])


def test_today_against_the_same_weekday(site, client):
    midnight = datetime.combine(site.today(), time.min, site.zone)
    for days_ago, number in {0: 1, 1: 2, 3: 9, 8: 3, 15: 4, 22: 8}.items():
        receive(site, *views("a1", number, 0), at=midnight - timedelta(days_ago))
    count(site)
    reply = client.get("/reports/today").json()
    yesterday, today = reply["yesterday"], reply["today"]
    assert (yesterday["page_views"], yesterday["usual"], len(yesterday["usual_from"])) == (2, 4, 3)
    assert (today["page_views"], today["hours"][0]["usual"], len(today["usual_from"])) == (1, 4, 5)


def test_a_usual_day_is_no_smaller_for_having_its_views_at_other_hours(site, client):
    midnight = datetime.combine(site.today(), time.min, site.zone)
    for days_ago in (3, 4, 5):
        count(site, *views("a1", 2, 0), at=midnight - timedelta(days_ago, hours=-days_ago))
    assert client.get("/reports/today").json()["yesterday"]["usual"] == 2


def test_a_row_that_overtakes_others_does_not_bring_them_back_on_the_next_page(site, client):
    count(site, *views("first", 4, 0), *views("second", 3, 0), *views("third", 2, 0))
    cursor = client.get("/reports/articles?limit=2").json()["next"]
    count(site, *views("breaking", 9, 0), *views("second", 1, 0))
    assert list(ranking(client, cursor=cursor)) == ["third"]


def test_live_places_each_reader(site, client, conn):
    def reading(y, **fields):
        return beacon([(0, 3), (y, 2)], **{"end": 0, "id": "a1"} | fields)

    # Dated ahead, so that none falls silent on a slow machine.
    send = partial(count, site, at=datetime.now(UTC) + timedelta(minutes=10))
    silent = reading(0)
    send(reading(0), reading(950), reading(3300), silent, beacon(id="a1"), country="GB")
    came = {"ref": "https://www.google.com/", "path": "/a1?utm_campaign=spring"}
    send(reading(950, segments=["member", "local"], **came), device=Device.MOBILE)
    send(reading(0, path="/b2", id="b2"), reading(0, path="/", id="", kind="page"))
    conn.execute("UPDATE open_views SET seen_at = '2020-01-01' WHERE view = %s", [silent["view"]])

    reply = client.get("/reports/live").json()
    assert (reply["on_site"], reply["reading_now"]) == (6, 5)
    assert (reply["devices"], reply["countries"]) == ({"desktop": 5, "mobile": 1}, {"GB": 3})
    first, second = reply["articles"]
    assert (first["article"]["id"], first["reading_now"], second["reading_now"]) == ("a1", 4, 1)
    assert (first["paragraphs"], first["in_comments"]) == ([1, 0, 0, 2, 0, 0, 0, 0, 0, 0], 1)
    assert first["sources"] == {"direct": 3, "search": 1}
    assert client.get("/articles/a1/live").json()["articles"] == [first]
    for query, readers in {
        "device=mobile": 1,
        "country=gb": 3,
        "article=b2": 1,
        "tag=x": 0,
        "source=direct": 5,
        "source=search&referrer=google.com&campaign=spring": 1,
        "campaign=autumn": 0,
        "segment=local&segment=other": 1,
        "segment=local&device=desktop": 0,
        "kind=page": 1,
        "from=2020-01-01&to=2020-01-01": 6,
        "first_24_hours=1": 5,
    }.items():
        assert client.get(f"/reports/live?{query}").json()["on_site"] == readers, query
    assert client.get("/articles/a1/engagement?source=search").json()["reading_now"] == 1
    client.put("/articles/a1", json={"published": "2020-01-01"}).raise_for_status()
    assert client.get("/reports/live?first_24_hours=1").json()["on_site"] == 1
