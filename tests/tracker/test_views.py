"""Where one view ends and the next begins."""

import pytest

from tests.tracker.measured import measured
from tests.tracker.pages import document, story, tag
from tests.tracker.reader import Reader, launch
from tests.tracker.site import wait_until

PAGEHIDE = "dispatchEvent(new PageTransitionEvent('pagehide', {persisted: true}))"
PAGESHOW = "dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))"
NO_CACHE = "--disable-back-forward-cache"
TAGS = '<link rel="canonical" href="/first"><meta property="og:title" content="First">'


def dwell_by_path(news, count):
    return [
        (view["url"].removeprefix(news.origin), measured(view).dwell) for view in news.ended(count)
    ]


def test_a_beacon_describes_its_page_and_holds_none_of_its_text(reader, news, finish):
    url = news.add("/a", document(story(own_id="a1"), head=TAGS))
    reader.page.goto(f"{url}?p=1#top", referer=f"{news.other_origin}/from")
    reader.wait(1)
    assert reader.context.storage_state() == {"cookies": [], "origins": []}
    beacon = finish().beacon
    assert [beacon[key] for key in ("site", "url", "canonical", "title", "id", "ref")] == [
        *("localhost", f"{url}?p=1", f"{news.origin}/first"),
        *("First", "a1", f"{news.other_origin}/from"),
    ]
    assert not any(b"council" in body for body in news.attempts)
    assert [path for path in news.requests if path.endswith(".js")] == ["/rg.js"]


def test_a_killed_browser_loses_15_seconds_at_most(reader, news, visit):
    visit()
    reader.wait(41)
    wait_until(lambda: len(news.beacons) == 3)
    assert measured(news.views()[0]).dwell == 28


@pytest.mark.parametrize("order", ["hide", "pagehide", "hide pagehide", "pagehide hide"])
def test_either_last_event_ends_the_view_once(reader, news, visit, order):
    visit()
    reader.wait(4)
    for event in order.split():
        reader.hide() if event == "hide" else reader.run(PAGEHIDE)
    reader.wait(20)
    assert dwell_by_path(news, 1) == [("/a", 4)]
    assert sum(bool(beacon.get("end")) for beacon in news.beacons) == 1


def test_a_restore_starts_exactly_one_new_view(reader, news, visit):
    visit()
    reader.wait(4)
    reader.run(PAGEHIDE)
    reader.hide()
    reader.wait(20)
    reader.show()
    reader.run(PAGESHOW)
    reader.wait(3)
    reader.leave()
    assert dwell_by_path(news, 2) == [("/a", 4), ("/a", 3)]


def test_the_page_stays_fit_for_the_back_and_forward_cache(chromium, news):
    with launch(chromium.browser_type, ignore_default_args=[NO_CACHE]) as browser:
        page = Reader(browser, fake_clock=False).page
        page.goto(news.add("/a", document()))
        page.evaluate("replies()")
        page.goto(news.add("/away", "Away"))
        page.go_back(wait_until="commit")
        wait_until(lambda: page.wait_for_timeout(20) or len(news.views()) == 2)
    assert news.requests.count("/a") == 1


def test_a_single_page_app_has_a_view_per_article(reader, news, visit):
    visit(head=TAGS)
    reader.wait(4)
    for url in ("#notes", "?utm_source=mail&fbclid=1", "?xtor=EPR-4", "/a"):
        reader.run(f"history.pushState(0, '', '{url}')")
        reader.wait(1)
    reader.run(f"""history.pushState(0, "", "/b"); document.title = "Bridge";
        document.body.innerHTML = `{story("bridge")}`; readgauge("paywall")""")
    reader.wait(5)
    reader.run("location.hash = '/c'")
    reader.wait(2)
    reader.leave()
    assert dwell_by_path(news, 3) == [("/a", 8), ("/b", 5), ("/b#/c", 2)]
    first, second, _ = news.views()
    assert (second["ref"], second["title"], second["paywall"]) == (first["url"], "Bridge", 1)
    assert "canonical" not in second and "paywall" not in first
    assert second["hashes"] != first["hashes"]


def test_an_app_may_show_the_content_after_the_url(reader, news, visit):
    visit()
    reader.wait(6)
    reader.run("history.pushState(0, '', '/b')")
    reader.wait(1)
    reader.run(f"document.body.innerHTML = `{story('bridge', count=7)}`")
    reader.await_extra("edits")
    reader.wait(4)
    reader.leave()
    news.ended(2)
    assert {len(b["paragraphs"]) // 3 for b in news.beacons if b["url"].endswith("/b")} == {7}


@pytest.mark.parametrize(
    "meanwhile", ["", "document.body.innerHTML = 'One moment, we are loading'"]
)
def test_a_place_in_the_old_text_is_no_depth_in_the_new(reader, news, visit, meanwhile):
    visit()
    reader.read((2400, 6))
    reader.run("history.pushState(0, '', '/b')")
    reader.wait(1)
    if meanwhile:
        reader.run(meanwhile)
        reader.await_extra("edits")
    reader.run(f"document.body.innerHTML = `{story('bridge')}`; scrollTo(0, 0)")
    reader.await_extra("edits")
    reader.wait(4)
    reader.leave()
    second = measured(news.ended(2)[1])
    assert (second.ratio, second.paragraphs[0]) == (0.133, 4)


@pytest.mark.parametrize("path", ["/b", "/a"])
def test_the_next_text_may_come_before_its_url_or_with_none(reader, news, visit, path):
    visit()
    reader.read((200, 6))
    reader.run(f"document.body.innerHTML = `{story('bridge', count=7)}`")
    reader.await_extra("edits")
    reader.wait(1)
    reader.run(f"history.pushState(0, '', '{path}')")
    reader.wait(4)
    reader.leave()
    lengths = [10, 7] if path == "/b" else [7]
    assert [len(view["paragraphs"]) // 3 for view in news.ended(len(lengths))] == lengths


def test_an_app_may_go_from_its_front_page_to_a_query(reader, news, visit):
    visit("<h1>Today</h1>")
    reader.wait(4)
    reader.run(f"history.pushState(0, '', '?p=3'); document.body.innerHTML = `{story()}`")
    reader.wait(5)
    reader.leave()
    assert dwell_by_path(news, 2) == [("/a", 4), ("/a?p=3", 5)]


def test_an_app_may_clear_the_screen_before_the_url(reader, visit, finish):
    visit()
    reader.read((200, 6))
    reader.run("document.body.innerHTML = 'One moment please, we are loading'")
    reader.await_extra("edits")
    reader.wait(2)
    view = finish()
    assert (view.beacon["kind"], view.dwell, view.paragraphs[:3]) == ("article", 6, [6, 6, 0])


@pytest.mark.parametrize("ids", [True, False])
def test_infinite_scroll_has_a_view_per_article(reader, news, visit, ids):
    def article(name):
        return story(name, markup=ids, own_id=name if ids else None)

    visit(article("harbour"), head=TAGS)
    reader.read((200, 6))
    reader.run(f"document.body.insertAdjacentHTML('beforeend', `{article('bridge')}`)")
    reader.await_extra("scroll")
    reader.run("history.replaceState(0, '', '/b')")
    reader.read((3400, 1), (4400, 7))
    reader.run("history.replaceState(0, '', '/a')")
    reader.read((800, 3))
    wait_until(lambda: not news.views()[0].get("end"))
    reader.leave()
    assert dwell_by_path(news, 2) == [("/a", 10), ("/b", 7)]
    first, second = news.views()
    assert measured(first).paragraphs == [6, 6, 3, 3, 0, 0, 0, 0, 0, 0]
    assert measured(second).paragraphs == [7, 7, 0, 0, 0, 0, 0, 0, 0, 0]
    assert (second["title"], second.get("canonical")) == ("The bridge report", None)
    assert second.get("id") == ("bridge" if ids else None)


@pytest.mark.parametrize("heading", ["h1", "h2"])
def test_the_next_article_may_come_together_with_its_url(reader, news, visit, heading):
    visit(story(markup=False))
    reader.read((200, 6))
    following = story("bridge", markup=False).replace("h1>", f"{heading}>")
    reader.run(f"""document.body.insertAdjacentHTML("beforeend", `{following}`);
        history.pushState(0, "", "/b"); scrollTo(0, 4400)""")
    reader.await_extra("scroll")
    reader.wait(7)
    reader.leave()
    assert dwell_by_path(news, 2) == [("/a", 6), ("/b", 7)]
    assert measured(news.views()[1]).paragraphs[:3] == [7, 7, 0]


def test_an_article_with_an_id_takes_its_url_when_that_comes(reader, news, visit):
    visit(story(own_id="a1") + story("bridge", own_id="b1"))
    reader.read((0, 2), (4400, 3))
    reader.run("history.replaceState(0, '', '/b')")
    reader.wait(2)
    reader.leave()
    assert dwell_by_path(news, 2) == [("/a", 2), ("/b", 5)]


def test_the_snippet_twice_makes_one_view(reader, visit, finish):
    visit(script=tag() * 2)
    reader.wait(4)
    assert finish().dwell == 4


@pytest.mark.parametrize(("url", "ids"), [("/a?p=124", (None, None)), ("/a", ("a1", "b1"))])
def test_another_article_under_the_same_path_is_a_new_view(reader, news, visit, url, ids):
    visit(story(own_id=ids[0]))
    reader.wait(4)
    reader.run(f"""history.pushState(0, "", "{url}");
        document.body.innerHTML = `{story("bridge", own_id=ids[1])}`""")
    reader.wait(5)
    reader.leave()
    assert dwell_by_path(news, 2) == [("/a", 4), (url, 5)]


def test_closing_the_tab_ends_the_view(new_reader, news):
    reader = new_reader()
    reader.open(news.add("/a", document()))
    reader.wait(4)
    reader.close_tab()
    assert dwell_by_path(news, 1) == [("/a", 4)]
