"""Faults that were reported against other tools, from the collector to the REST reply."""

from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest

from app.accounts.sites import add_site
from app.collect.readers import Device, device_of
from app.pageviews.sources import Source
from app.pageviews.worker import drain
from tests.beacons import BROWSER, DEEP, beacon, receive

ANDROID = (
    "Mozilla/5.0 (Linux; Android 14; Pixel 8; wv) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Version/4.0 Chrome/130.0.0.0 Mobile Safari/537.36"
)


@pytest.fixture
def read(post):
    """Sends beacons that must be accepted, and lets the worker count them."""

    def send(*beacons, **headers):
        assert [post(fields, **headers).status_code for fields in beacons] == [204] * len(beacons)
        drain()

    return send


def engagement(client, public_id, **query):
    path = f"/articles/{quote(public_id, safe='')}/engagement"
    return client.get(path, params=query).raise_for_status().json()


def views_by_url(client):
    articles = client.get("/articles").json()["articles"]
    return {article["url"]: engagement(client, article["id"])["views"] for article in articles}


def test_beacons_that_come_twice_late_or_out_of_order_change_no_total(read, client):
    last = beacon(DEEP, id="a1", seq=3)
    early = [beacon(DEEP[:seq], id="a1", view=last["view"], seq=seq, end=0) for seq in (1, 2)]
    read(last)
    once = engagement(client, "a1")
    read(early[1], last, early[0])
    read(early[0])
    assert engagement(client, "a1") == once
    assert (once["views"], once["reading_now"], once["dwell_seconds"]["mean"]) == (1, 0, 20)


def test_escapes_that_are_no_utf8_name_two_articles(read, client, conn):
    read(beacon(path="/caf%E9?utm_campaign=50%"), beacon(path="/caf%E8"))
    read(beacon(path="/caf%e9"))  # Later, since the first spelling is the one that is shown.
    urls = {"https://news.example/caf%E9": 2, "https://news.example/caf%E8": 1}
    assert views_by_url(client) == urls
    assert {row.campaign for row in conn.execute("SELECT campaign FROM views")} == {"50%", None}
    for url in urls:
        [found] = client.get("/articles", params={"url": url}).json()["articles"]
        assert found["url"] == url


def test_one_story_under_many_urls_and_two_by_number(read, client):
    story = "https://news.example/world/storm"
    variants = [
        f"{story}?utm_source=letter&utm_campaign=may",
        f"{story}?fbclid=1",
        f"{story}/",
        f"{story}/amp",
        story.replace("https://", "http://www."),
    ]
    read(beacon(url=story, title="Storm"))
    read(*(beacon(url=url, title="Storm") for url in variants))
    read(beacon(path="/s/81", canonical=story, title="Storm"))
    read(beacon(path="/?p=123"), beacon(path="/?p=124"))
    assert views_by_url(client) == {
        story: 7,
        "https://news.example/?p=123": 1,
        "https://news.example/?p=124": 1,
    }


@pytest.mark.parametrize("canonical", ["https://agency.example/storm", "https://news.example/"])
def test_a_canonical_link_off_the_site_or_to_the_home_page_is_ignored(read, client, canonical):
    paths = ["/a1", "/a2", "/?p=3"]
    read(*(beacon(path=path, canonical=canonical, title="The News") for path in paths))
    assert views_by_url(client) == {f"https://news.example{path}": 1 for path in paths}


def test_previews_bots_and_other_hosts_are_no_views_but_are_shown(post, client, conn):
    replies = [
        post(beacon(path="/?p=7&preview=true")),
        post(beacon(), user_agent=BROWSER.replace("Chrome", "HeadlessChrome")),
        post(beacon(), user_agent=f"{ANDROID} (compatible; Googlebot/2.1)"),
        post(beacon(url="https://copy.example/a1")),
    ]
    assert [reply.status_code for reply in replies] == [202, 202, 202, 403]
    post.stop()
    drain()
    assert conn.execute("SELECT * FROM views").fetchall() == []
    assert views_by_url(client) == {}
    intake = client.get("/site/intake").json()["intake"]
    assert {(row["outcome"], row["host"]): row["beacons"] for row in intake} == {
        ("preview", ""): 1,
        ("bot", ""): 2,
        ("unregistered_host", "copy.example"): 1,
    }


@pytest.mark.parametrize(
    "app", ["MetaIAB Facebook", "WhatsApp/2.24", "Viber/22", "Telegram-Android/11.2"]
)
def test_an_apps_own_browser_is_a_reader_on_a_phone_and_its_link_preview_is_not(app):
    assert device_of(f"{ANDROID} {app}".encode(), True) is Device.MOBILE
    assert device_of(b"WhatsApp/2.24 A", False) is None


def test_a_view_has_its_device_source_campaign_country_and_segments(configure, collector, conn):
    configure(trusted_proxies="10.0.0.1", country_header="CF-IPCountry")
    view = beacon(
        path="/a1?utm_campaign=may", ref="android-app://com.slack/", segments=["subscriber"]
    )
    collector("10.0.0.1")(view, user_agent=ANDROID, cf_ipcountry="NO")
    drain()
    assert conn.execute(
        "SELECT device, source, campaign, country, segments FROM views"
    ).fetchall() == [(Device.MOBILE, Source.SOCIAL, "may", "NO", ["subscriber"])]


def test_an_alias_takes_no_beacons_from_the_site_of_that_name(conn, site, collector):
    add_site(conn, "other.example", ["news.example"])
    collector()(beacon(site="www.news.example"))
    assert conn.execute("SELECT site_id FROM inbox").fetchall() == [(site.id,)]


def test_one_forged_view_changes_no_title_url_or_paragraph(read, client, run_jobs):
    read(*(beacon(id="a1") for _ in range(3)))
    known = client.get("/articles/a1").json()
    read(beacon(id="a1", path="/forged", title="Forged", paragraph_count=40))
    read(beacon(id="forged", canonical="/forged", title="Forged", hashes="ab" * 40))
    run_jobs()
    assert client.get("/articles/a1").json() | {"fetch": None} == known | {"fetch": None}
    assert engagement(client, "a1")["paywalled_views"] == 0


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Europe/Paris", "2025-03-30", 23),
        ("Europe/Paris", "2025-10-26", 25),
        ("America/Santiago", "2025-09-07", 23),
        ("Asia/Calcutta", "2025-03-30", 24),
        ("Asia/Kolkata", "2025-03-30", 24),
    ],
)
def test_days_follow_the_zone_when_the_clocks_change(conn, client_as, zone, day, hours):
    site = add_site(conn, "news.example", timezone=zone)
    client, midnight = client_as(site, "viewer"), datetime.fromisoformat(day).replace(tzinfo=UTC)
    for hour in range(-8, 30):
        receive(site, beacon(id="a1"), at=midnight + timedelta(hours=hour, minutes=10))
    drain()
    before, after = (str((midnight + timedelta(days)).date()) for days in (-1, 1))
    periods = [{"from": day, "to": day}, {"to": before}, {"from": after}, {}]
    for filters in ({}, {"device": "desktop"}):
        *parts, whole = (engagement(client, "a1", **p, **filters)["views"] for p in periods)
        assert (parts[0], sum(parts), whole) == (hours, 38, 38)
