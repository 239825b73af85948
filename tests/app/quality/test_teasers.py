from datetime import UTC, datetime, timedelta

import pytest

from app.accounts.sites import SiteChange, add_site, change_site
from app.articles.catalogue import get_article
from app.articles.merging import merge_articles
from app.base.database import transaction
from app.pageviews.restating import recompute
from tests.beacons import BOUNCE, DEEP, beacon, count

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def front(*teasers, **fields):
    page = {"kind": "page", "hashes": "", "teasers": [list(teaser) for teaser in teasers]}
    return beacon(path="/", paragraph_count=0, **page | fields)


def story(name, stops=DEEP, **fields):
    return beacon(stops, path=f"/{name}", id=name, **fields)


def test_an_impression_needs_a_second_or_a_click(site, get):
    count(site, front(("/a", 1, 1000, 0), ("/b", 2, 999, 0), ("/c", 3, 200, 1)))
    rows = get("/quality/clicks")["by_position"]
    assert [(row["position"], row["all"]["impressions"], row["all"]["clicks"]) for row in rows] == [
        (1, 1, 0),
        (3, 1, 1),
    ]


def test_a_resumed_or_recomputed_list_counts_once(site, get, feedback):
    first = front(("/a", 1, 2000, 1))
    count(site, first, at=NOON)
    count(site, story("a", answers={"after_read": 5}), at=NOON + timedelta(seconds=9))
    later = first | {"seq": 2, "teasers": [["/a", 1, 9000, 1], ["/b", 2, 3000, 0]]}
    count(site, later, at=NOON + timedelta(minutes=2))
    assert feedback()[0]["teaser_seconds"] == "2.0"
    with transaction() as conn:
        changed = change_site(conn, site, SiteChange(idle_seconds=30))
    assert recompute(changed) == 2
    rate = get("/quality/clicks")["by_quality"]["all"]
    assert (rate["impressions"], rate["clicks"]) == (2, 1)
    assert feedback()[0]["teaser_seconds"] == "2.0"
    assert get("/articles/a/quality")["evidence"]["answers"]["after_read"]["readings"] == 1


@pytest.mark.parametrize("list_ends_first", [True, False])
def test_a_click_joins_its_reading_in_either_order(site, feedback, list_ends_first):
    views = [
        (front(("/a?utm_source=x", 4, 2500, 1)), NOON),
        (story("a", answers={"after_read": 4}), NOON + timedelta(minutes=29)),
    ]
    for view, moment in views if list_ends_first else views[::-1]:
        count(site, view, at=moment)
    (row,) = feedback()
    assert [row[name] for name in ("position", "teaser_seconds", "after_read")] == ["4", "2.5", "4"]
    assert (row["article"], row["dwell_seconds"], row["like_probability"]) == ("a", "20.0", "")


def test_a_click_joins_no_other_reading(site, feedback):
    count(site, front(("/a", 1, 2500, 1), ("/b", 2, 2500, 0)), at=NOON)
    soon = NOON + timedelta(minutes=1)
    count(site, story("a"), at=NOON + timedelta(minutes=31))
    count(site, story("a"), at=NOON - timedelta(minutes=1))
    count(site, story("a"), at=soon, reader=2)
    count(site, story("a"), at=soon, reader=None)
    count(site, story("b"), at=soon)
    assert [row["position"] for row in feedback()] == [""] * 5


def test_the_half_hour_runs_from_the_click_and_over_midnight_for_a_known_reader(site, feedback):
    opened = front(("/a", 1, 1500, 0), reader="ann")
    count(site, opened, at=NOON)
    clicked = NOON.replace(hour=23, minute=59)
    count(site, opened | {"seq": 2, "teasers": [["/a", 1, 4000, 1]]}, at=clicked)
    count(site, story("a", reader="ann"), at=clicked + timedelta(minutes=2), reader=2)
    assert [(row["reader"], row["teaser_seconds"]) for row in feedback()] == [("ann", "4.0")]


def test_labels_given_later_sort_earlier_clicks(site, get, upload):
    lists = [front(("/a", 1, 2000, 0), ("/b", 2, 2000, number < 3)) for number in range(4)]
    count(site, *(view | {"view": f"{number + 1:032x}"} for number, view in enumerate(lists)))
    upload("labels", "article,quality\nhttps://news.example/a,high\nhttps://news.example/b,low")
    clicks = get("/quality/clicks")
    assert (clicks["by_quality"]["low"]["rate"], clicks["by_quality"]["high"]["rate"]) == (0.75, 0)
    assert clicks["by_previous_quality"]["high"]["low"]["rate"] == 0.75
    assert clicks["by_previous_quality"]["low"]["all"]["rate"] is None
    assert get("/quality/clicks", to="2020-01-01")["by_quality"]["low"]["rate"] is None


def test_a_big_sites_sums_are_cut_to_the_latest_days(site, get, upload, monkeypatch):
    monkeypatch.setattr("app.quality.cells.MAX_SUMS", 2)
    for days, name in enumerate("abc"):
        count(site, front((f"/{name}", 1, 2000, 1)), at=NOON + timedelta(days))
    upload("labels", "article,quality\n/a,low")
    clicks = get("/quality/clicks")
    assert (clicks["sampled"], clicks["since"]) == (True, "2026-03-03")
    assert clicks["by_quality"]["low"]["clicks"] == 1


def test_only_the_headline_that_draws_clicks_and_loses_readers_is_listed(site, get):
    # Clicks of 200 by position. `top` owes its own to its place, and `hit` is read.
    clicks = {"top": 60, "b": 30, "c": 20, "d": 15, "e": 12, "bait": 45, "f": 9, "hit": 40}
    clicks |= dict.fromkeys("ghijkl", 6)

    def teasers(view):
        return [(f"/{name}", at, 1500, view < n) for at, (name, n) in enumerate(clicks.items(), 1)]

    count(site, *(front(*teasers(view)) for view in range(200)))
    # One click on a teaser that was seen once is no evidence, however badly the story is read.
    count(site, front(("/fluke", 14, 1500, 1)), *(story("fluke", BOUNCE) for _ in range(10)))
    count(
        site,
        *(
            story(name, DEEP if view % 10 < (1 if name in ("bait", "top") else 7) else BOUNCE)
            for name in list(clicks)[:8]
            for view in range(30)
        ),
    )
    found = get("/quality/headlines")
    (row,) = found["headlines"]
    assert (len(found["all"]), [other for other in found["all"] if other["score"]]) == (8, [row])
    assert (row["article"]["id"], row["clicks"], row["read_rate"]) == ("bait", 45, 0.1)
    assert row["expected_clicks"] < 25
    assert row["usual_read_rate"] == pytest.approx(132 / 250, abs=0.02)


def test_a_merge_keeps_teasers_labels_and_readings(site, get, upload, feedback):
    readings = "reader,article,dwell_seconds\nr,a,5\nr,b,6\ns,b,7"
    count(site, front(("/a", 1, 2000, 1), ("/b", 2, 2000, 0)), story("a"), story("b"))
    upload("labels", "article,rater,quality\na,x,high\nb,x,low\nb,y,high")
    upload("readings", readings)
    with transaction() as conn:
        merge_articles(conn, site, *(get_article(conn, site, name).key for name in "ab"))
    quality = get("/articles/a/quality")
    assert [label["quality"] for label in quality["labels"]["raters"]] == ["high", "high"]
    assert quality["evidence"]["teasers"]["impressions"] == 2
    assert [row["article"] for row in feedback()] == ["a"] * 4
    upload("readings", readings)
    assert len(feedback()) == 4


def test_another_site_sees_none_of_it(site, client_as, study):
    count(site, front(("/a", 1, 2000, 1)), story("a", answers={"after_read": 4}))
    with transaction() as conn:
        elsewhere = add_site(conn, "other.example")
    other = client_as(elsewhere, "admin")
    assert other.get("/quality/clicks").json()["by_quality"]["all"]["rate"] is None
    assert other.get("/quality/behaviours").json()["basis"]["imported"] == 0
    assert other.get("/quality/preferences").json()["basis"]["tracked"] == 0
    assert other.get("/quality/labels").json()["high"] == 0
    assert other.get("/quality/headlines").json()["articles_with_teasers"] == 0
    assert other.get("/quality/queue").json()["articles"] == []
    assert len(other.get("/exports/feedback").text.splitlines()) == 1
