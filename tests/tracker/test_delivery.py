"""Beacons arrive, and stay small, whatever the page and the collector do."""

import gzip
import random

import pytest

from tests.tracker.measured import as_collected, measured
from tests.tracker.pages import document, story, tag
from tests.tracker.site import STATIC, Site, wait_until


def pass_time(reader, seconds):
    """Second by second, so that each reply is in before the next tick."""
    reader.run("await replies()")
    for _ in range(seconds):
        reader.wait(1)
        reader.run("await replies()")


@pytest.mark.parametrize("status", [429, 503])
def test_it_backs_off_and_resends(reader, news, visit, status):
    news.status = status
    visit()
    pass_time(reader, 40)
    assert 2 <= len(news.attempts) <= 6
    reader.hide()
    reader.run("await replies()")
    assert b'"end":1' in news.attempts[-1]
    news.status = 204
    wait_until(lambda: reader.wait(10) or news.beacons)
    assert measured(news.ended()[0]).dwell == 40


def test_it_waits_as_long_as_it_is_asked_to(reader, news, visit):
    news.status, news.reply_headers = 429, {"Retry-After": 25}
    visit()
    pass_time(reader, 24)
    assert len(news.attempts) == 1
    wait_until(lambda: reader.wait(1) or len(news.attempts) > 1)


def test_heartbeats_that_hang_leave_room_for_the_end(reader, news, visit):
    visit(story(count=500))
    wait_until(lambda: news.beacons)
    reader.page.route(
        "**/collect", lambda route: "end" in route.request.post_data_json and route.continue_()
    )
    reader.stay(300)
    reader.hide()
    wait_until(lambda: reader.page.wait_for_timeout(20) or news.first_view().get("end"))


def test_a_refused_beacon_is_not_sent_again(reader, news, visit):
    news.status = 403
    visit()
    pass_time(reader, 13)
    assert len(news.attempts) == 1


def test_a_blocked_collector_gets_a_bounded_number_of_earlier_views_later(reader, news, visit):
    reader.page.route("**/collect", lambda route: route.abort())
    visit()
    for page in range(14):
        reader.run(f"history.pushState(0, '', '/{page}')")
        pass_time(reader, 1)
    reader.page.unroute("**/collect")
    reader.leave()
    assert len(news.ended(10)) <= 12


def test_a_two_hour_read_of_500_paragraphs_stays_under_16_kb(reader, news, visit, finish):
    visit(story(count=500))
    # The readings are made inside the page: 1,440 round trips would take too long.
    moves = random.Random(1).choices([-100, 100, 150, 200], k=1200)
    reader.run(f"""
        const moves = {moves};
        setInterval(() => {{
          scrollBy(0, moves.pop() ?? 0);
          dispatchEvent(new Event("wheel"));
        }}, 6000);""")
    for _ in range(240):
        reader.page.clock.fast_forward(30_000)
    view = finish()
    assert max(map(len, news.attempts)) < 16_000
    assert (view.dwell, len(view.paragraphs)) == (7200, 500)
    assert sum(view.paragraphs) == pytest.approx(2 * 7200, rel=0.01)


def test_a_page_too_long_for_a_beacon_keeps_its_first_paragraphs(reader, news, visit, finish):
    visit(story(count=1500))
    reader.read((200, 6))
    view = finish()
    assert max(map(len, news.attempts)) < 16_000
    assert len(view.paragraphs) >= 500 and view.paragraphs[:3] == [6, 6, 0]


def test_a_page_that_animates_adds_nothing_to_the_beacon(reader, visit, finish):
    visit(story() + "<span id=clock></span>")
    reader.run("""
        const walk = Object.getOwnPropertyDescriptor(Node.prototype, "firstChild").get;
        window.steps = 0;
        Object.defineProperty(Node.prototype, "firstChild", {
          get() { steps++; return walk.call(this) },
        });
        setInterval(() => { clock.style.opacity = clock.textContent = Date.now() % 999 }, 50)""")
    reader.wait(20)
    assert reader.page.evaluate("steps") == 0
    assert len(finish().beacon["stops"]) == 4


def test_scroll_handlers_read_no_layout(reader, visit, finish):
    visit()
    reader.run("""
        window.reads = 0;
        const rect = Element.prototype.getBoundingClientRect;
        Element.prototype.getBoundingClientRect = function () {
          reads += window.event?.type == "scroll";
          return rect.call(this);
        }""")
    reader.read((300, 1), (900, 1))
    assert reader.page.evaluate("reads") == 0
    assert finish().intervals == 2


def test_a_strict_content_security_policy_is_not_violated(reader, news, finish):
    policy = f"default-src 'none'; script-src {news.other_origin}; connect-src {news.other_origin}"
    page = f"<!doctype html><title>Report</title>{tag(origin=news.other_origin)}{story(count=2)}"
    reader.open(news.add("/a", page, headers={"Content-Security-Policy": policy}))
    reader.wait(4)
    assert reader.page.evaluate("harm") == []
    assert "/rg-kinds.js" in news.requests and finish().dwell == 4


def test_plain_http_works(reader, news, finish):
    reader.open(news.add("/a", document()).replace("localhost", "news.test"))
    assert reader.page.evaluate("isSecureContext") is False
    reader.wait(4)
    assert finish().dwell == 4


@pytest.mark.parametrize("placement", ["head", "late", "bundled", "rehosted"])
def test_the_script_may_be_moved_delayed_or_rehosted(reader, news, finish, placement):
    publisher = Site()
    publisher.add("/cache/all.js", (STATIC / "rg.js").read_bytes(), "text/javascript")
    attributes = f'data-site="localhost" data-api="{news.origin}/collect"'
    script = {
        "head": tag(origin=news.origin).replace("defer", ""),
        "late": "",
        "bundled": f'<script {attributes}></script><script src="/cache/all.js"></script>',
        "rehosted": f'<script defer src="/cache/all.js" {attributes}></script>',
    }[placement]
    reader.open(publisher.add("/a", document(story(count=3), script=script)))
    if placement == "late":
        reader.run(f"""
            const script = document.createElement("script");
            script.dataset.site = "localhost";
            script.src = "{news.origin}/rg.js";
            await new Promise(done => {{ script.onload = done; document.body.append(script) }})""")
    reader.await_extra("kinds")
    reader.wait(4)
    assert finish().dwell == 4
    assert "/rg-kinds.js" in news.requests
    publisher.close()


@pytest.mark.parametrize("fault", ["hanging", "blocked", "untrusted"])
def test_a_view_ends_although_no_extra_loads(reader, news, fault):
    policy = {"Content-Security-Policy": "require-trusted-types-for 'script'"}
    said = "readgauge = {q: [['segment', 'trial'], ['answer', {after_read: 4, mood: 9}]]}"
    page = document(story(count=1500, markup=False) + "<img>", head=f"<script>{said}</script>")
    held = []
    reader.page.route(
        "**/rg-*", lambda route: route.abort() if fault == "blocked" else held.append(route)
    )
    url = news.add("/a", page, headers=policy if fault == "untrusted" else None)
    reader.page.goto(url, wait_until="domcontentloaded")
    reader.read((200, 6))
    reader.hide()
    beacon = as_collected(news.ended()[0])
    assert (beacon.segments, beacon.answers) == (("trial",), {"after_read": 4})
    assert measured(news.views()[0]).paragraphs[0] >= 4
    assert max(map(len, news.attempts)) < 16_000


def test_the_script_is_small_by_pythons_zlib_too():
    """Node's, which the build asks, packs it up to 25 bytes tighter."""
    assert len(gzip.compress((STATIC / "rg.js").read_bytes(), 6)) <= 6000
