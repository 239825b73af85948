"""What a site tells the tracker, and what readers click."""

from tests.tracker.measured import as_collected
from tests.tracker.pages import paragraphs, story, tag
from tests.tracker.site import wait_until

QUEUE = "window.readgauge ||= function () { (readgauge.q ||= []).push(arguments) }"
SILENCE = (
    "document.addEventListener('click', e => { e.stopPropagation(); e.preventDefault() }, true)"
)


def queued(calls):
    return f"<script>{QUEUE}; {calls}</script>"


def test_calls_before_the_script_loads_are_in_the_first_beacon(news, visit):
    calls = """readgauge("reader", 42); readgauge("segment", "subscriber");
        readgauge("segment", ["trial", "subscriber"]); readgauge("paywall"); readgauge("comment")"""
    visit(head=queued(calls))
    first = wait_until(lambda: news.beacons)[0]
    said = [first[key] for key in ("reader", "segments", "paywall", "interactions")]
    assert said == ["42", ["subscriber", "trial"], 1, 1]


def test_wrong_calls_cost_nothing(reader, visit, finish):
    visit()
    reader.run("""readgauge("nonsense"); readgauge("reader", {}); readgauge("answer", 3);
        readgauge("segment", Array.from({length: 30}, (_, i) => i + "😀".repeat(80)));
        readgauge("answer", {after_read: 4, post_task: 9, mood: 2})""")
    beacon = as_collected(finish().beacon)
    assert (beacon.answers, beacon.reader, len(beacon.segments)) == ({"after_read": 4}, "", 10)


def test_global_privacy_control_keeps_the_reader_id_in_the_browser(news, visit, finish):
    visit(head=queued("navigator.globalPrivacyControl = true; readgauge('reader', 'r-77')"))
    assert finish().beacon["gpc"]
    assert not any(b"r-77" in body for body in news.attempts)


def test_nothing_is_sent_before_consent_or_after_its_withdrawal(reader, news, visit):
    visit(script=tag("data-wait-for-consent"))
    reader.run("readgauge('paywall')")
    reader.wait(20)
    assert news.attempts == []
    reader.run("readgauge('consent')")
    assert wait_until(lambda: news.beacons)[0]["paywall"]
    reader.run("readgauge('consent', false)")
    reader.wait(20)
    reader.hide()
    reader.run("await replies()")
    assert len(news.attempts) == 1


def test_an_opt_out_lasts_until_it_is_undone(reader, news, visit, finish):
    visit(head=queued("readgauge('optOut')"))
    reader.wait(20)
    visit()
    reader.wait(20)
    assert news.attempts == []
    reader.run("readgauge('optOut', false)")
    assert reader.page.evaluate("localStorage.length") == 0
    reader.wait(4)
    assert finish().dwell == 4


def test_blocked_storage_does_no_harm(reader, visit, finish):
    blocked = "Object.defineProperty(window, 'localStorage', {get() { throw Error('blocked') }})"
    visit(head=f"<script>{blocked}</script>")
    reader.wait(4)
    assert finish().dwell == 4


def test_selectors_on_the_tag_name_the_parts(reader, visit, finish):
    selectors = 'data-body=".text" data-ignore="#harbour1" data-comments="header"'
    visit(story(markup=False), script=tag(selectors))
    beacon = finish().beacon
    assert (beacon["paragraphs"][::3][:2], beacon["comments"]) == ([200, 800], [0, 200])


def test_clicks_count_although_the_page_stops_them(reader, news, visit, finish):
    names = ["left", "middle", "right", "key", "tab"]
    links = " ".join(f'<a id={name} href="/{name}"><b>{name}</b></a>' for name in names)
    others = '<a id=note href="#1">note</a> <a id=mail href="mailto:a@news.example">mail</a>'
    text = f"<p>See also {links} {others}</p>{paragraphs(range(9))}"
    visit(story(text=text) + '<a id=outside href="/outside">outside</a>')
    reader.run(SILENCE + ";" + SILENCE.replace("'click'", "'auxclick'"))
    page = reader.page
    for name in ("left", "left", "middle", "right"):
        page.click(f"#{name}", button=name, force=True)
    page.press("#key", "Enter")
    page.click("#tab", modifiers=["Control"], force=True)
    for selector in ("#note", "#mail", "#outside", "#comments button"):
        page.click(selector, force=True)
    beacon = finish().beacon
    assert beacon["clicks"] == [f"{news.origin}/{name}" for name in names if name != "right"]
    assert beacon["interactions"] == 1


def test_the_click_that_leaves_the_page_arrives(reader, news, visit):
    target = news.add("/next", "The next page")
    visit(story(text=f'<p>See <a href="/next">this</a></p>{paragraphs(range(9))}'))
    reader.page.click("a", force=True)
    assert news.ended()[0]["clicks"] == [target]
