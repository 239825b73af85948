"""The core cases in Firefox and WebKit, with real events and a clock that the test moves."""

import json

import pytest

from tests.tracker import other_browsers
from tests.tracker.examples import EXAMPLES
from tests.tracker.measured import measured
from tests.tracker.pages import AD, FIXED, document, paragraphs, story
from tests.tracker.site import ELSEWHERE, wait_until
from tests.tracker.teaser_pages import front_page, teasers

# Selenium's WebKitGTK driver calls its own deprecated constructor.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")

# Timers stay real. Two frames deliver the scroll event, and the timer outlasts the tracker's own.
CLOCK = """<script>
let time = 0, errors = [];
performance.now = () => time;
onerror = onunhandledrejection = error => errors.push(error);
const frame = () => new Promise(requestAnimationFrame);
async function stay(seconds) {
  await frame(); await frame(); await new Promise(done => setTimeout(done, 50));
  time += seconds * 1000;
  readgauge();
}
</script>"""


class Tab:
    """Its viewport ends at 600 px, at a fixed bar, whatever the size of the window."""

    def __init__(self, browser, news):
        self.browser, self.news = browser, news

    def visit(self, content, head=""):
        floor = f'<div style="{FIXED}; top: 600px; bottom: 0"></div>'
        room = '<div style="height: 2000px"></div>'
        self.browser.open(self.news.add("/a", document(content + floor + room, head=CLOCK + head)))
        wait_until(lambda: self.news.beacons)

    def run(self, statements):
        self.browser.evaluate(f"(async () => {{ {statements} }})()")

    def read(self, *stops, scroller="window"):
        self.run(
            f"for (const [y, seconds] of {json.dumps(stops)}) "
            f"{{ {scroller}.scrollTo(0, y); await stay(seconds) }}"
        )

    def leave(self):
        assert self.browser.evaluate("errors.join()") == ""
        self.browser.open(self.news.origin + ELSEWHERE)

    def finish(self):
        self.leave()
        [beacon] = self.news.ended()
        return measured(beacon)


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def browser(request, tmp_path_factory):
    with getattr(other_browsers, request.param)(tmp_path_factory.mktemp(request.param)) as browser:
        browser.new_tab()
        yield browser


@pytest.fixture
def tab(browser, news):
    return Tab(browser, news)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.level)
def test_worked_examples(tab, example):
    tab.visit(story(markup=False))
    tab.read(*example.stops)
    if example.level == "complete":
        tab.browser.click(300, 300)
    view = tab.finish()
    found = view.dwell, view.read_share, view.ratio, view.regions, view.changes, view.level
    assert found == example[1:]


def test_scrolling_inside_a_div(tab):
    tab.visit(f'<div id=app style="height: 600px; overflow: auto">{story()}</div>')
    tab.read(*EXAMPLES[-1].stops, scroller="app")
    view = tab.finish()
    assert (view.regions, view.changes, view.paragraphs[0]) == ([3, 11, 0], 1, 7.7)


def test_an_ad_above_the_reader_and_a_hidden_paragraph(tab):
    tab.visit(story(), head="<style>* { overflow-anchor: none }</style>")
    tab.read((200, 6), (800, 6))
    tab.run(f"harbour0.after({AD}); harbour2.style.visibility = 'hidden'; readgauge()")
    tab.read((800, 4))
    view = tab.finish()
    assert (view.paragraphs[:5], view.changes) == ([6, 9.3, 6, 6.7, 0], 0)


def test_a_consent_dialog_and_a_sticky_header(tab):
    bar = '<nav style="position: sticky; top: 0; height: 150px"></nav>'
    tab.visit(f"{bar}{story()}<dialog id=ask>Agree?</dialog><script>ask.showModal()</script>")
    tab.read((0, 20))
    tab.run("ask.remove()")
    tab.read((350, 8))
    view = tab.finish()
    assert (view.dwell, view.paragraphs[:3]) == (8, [4, 8, 0])


def test_a_click_into_cross_origin_comments(tab, news):
    news.add("/thread", "<textarea></textarea>")
    frame = f'<iframe src="{news.other_origin}/thread" width=700 height=900></iframe>'
    tab.visit(story().replace("<button>Reply</button>", frame))
    tab.read((200, 6), (800, 6), (1400, 6), (3200, 3))
    tab.browser.click(300, 300)
    wait_until(lambda: tab.browser.evaluate("document.activeElement.matches('iframe')"))
    tab.read((3200, 9))
    view = tab.finish()
    assert (view.level, view.dwell) == ("complete", 30)


def test_a_link_of_the_body_and_the_way_back(tab, news):
    target = news.add("/next", "<script>onload = () => setTimeout(() => history.back())</script>")
    link = '<p><a href="/next" style="display: block; height: 300px">Last year</a> it stood.</p>'
    tab.visit(story(text=link + paragraphs(range(9))))
    tab.read((0, 4))
    tab.browser.click(300, 300)
    wait_until(lambda: len(news.views()) == 2)
    tab.read((0, 3))
    tab.leave()
    first, second = news.ended(2)
    assert (first["clicks"], measured(first).dwell, measured(second).dwell) == ([target], 4, 3)


def test_teasers(tab, news):
    tab.visit(front_page(teasers(range(1, 11))))
    tab.read((0, 4), (280, 3))
    tab.leave()
    [view] = news.ended()
    seconds = {position: ms / 1000 for _, position, ms, _ in view["teasers"]}
    assert (view["kind"], seconds) == ("page", {1: 4, 2: 7, 3: 7, 4: 3})


@pytest.mark.parametrize("way", ["hide", "close_tab"])
def test_hiding_or_closing_the_tab_ends_the_view(tab, news, way):
    tab.visit(story())
    tab.read((0, 4))
    getattr(tab.browser, way)()
    try:
        assert measured(news.ended()[0]).dwell == 4
    finally:
        tab.browser.new_tab()
