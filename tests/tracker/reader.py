"""A reader in Chromium whose clock moves only when told to."""

import shutil
from contextlib import contextmanager
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import Browser, BrowserType, Page, sync_playwright

from tests.beacons import BROWSER
from tests.tracker.site import ELSEWHERE, wait_until

VIEWPORT = {"width": 800, "height": 600}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# No name resolves but the loopback ones. news.test is a host that is no secure context.
LOOPBACK_ONLY = (
    "--host-resolver-rules=MAP news.test 127.0.0.1, MAP * ~NOTFOUND, "
    "EXCLUDE localhost, EXCLUDE 127.0.0.1"
)
# Playwright's clock replaces requestAnimationFrame, but scroll events come with real frames.
REAL_FRAME = """{
  const request = requestAnimationFrame.bind(window);
  window.realFrame = () => new Promise(request);
  document.addEventListener("load", event => { event.target.done = true }, true);
}"""
# `replies()` waits for every request so far, which a fake clock would else outrun.
REPLIES = """{
  const send = fetch, sent = [];
  window.fetch = (...request) => sent[sent.push(send(...request)) - 1];
  window.replies = () => Promise.allSettled(sent);
}"""
# `harm` lists what the tracker must never cause.
WATCH = """
window.harm = [];
addEventListener("securitypolicyviolation", event => harm.push(event.violatedDirective));
new PerformanceObserver(() => harm.push("layout shift")).observe({type: "layout-shift"});
"""
SET_VISIBILITY = """state => {
  Object.defineProperty(document, "visibilityState", {value: state, configurable: true});
  Object.defineProperty(document, "hidden", {value: state == "hidden", configurable: true});
  document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
}"""


def launch(browser_type: BrowserType, **options) -> Browser:
    path = shutil.which("chromium")
    assert path, "browser tests need chromium on PATH"
    return browser_type.launch(executable_path=path, args=[*QUIET, LOOPBACK_ONLY], **options)


@contextmanager
def launch_chromium():
    with sync_playwright() as playwright, launch(playwright.chromium) as browser:
        yield browser


class Reader:
    """One tab, 800 × 600 unless `options` (those of a Playwright context) say otherwise."""

    def __init__(self, browser: Browser, *, fake_clock=True, **options):
        defaults = {"viewport": VIEWPORT, "user_agent": BROWSER}
        self.context = browser.new_context(**defaults | options)
        self.context.add_init_script(REAL_FRAME + REPLIES + WATCH)
        if fake_clock:
            self.context.clock.install(time=1_800_000_000)
            self.context.clock.pause_at(1_800_003_600)
        self.page: Page = self.context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.moves = 0

    def open(self, url):
        self.page.goto(url)
        self.run("")

    def run(self, statements):
        """Run JavaScript in the page, then let the browser deliver the events that it caused."""
        self.page.evaluate(f"async () => {{ {statements}; await realFrame() }}")

    def await_extra(self, name):
        """Have the tracker look at the page, and wait for the extra that it then needs."""
        self.run("readgauge()")
        loaded = f"""!!document.querySelector('script[src$="rg-{name}.js"]')?.done"""
        wait_until(lambda: self.page.evaluate(loaded))

    def wait(self, seconds):
        """Let time pass with no input."""
        self.page.clock.run_for(round(seconds * 1000))

    def move_pointer(self):
        self.moves += 1
        self.page.mouse.move(5 + self.moves % 2, 5)

    def stay(self, seconds):
        """Let time pass in jumps, with the pointer moving every 30 s."""
        while seconds > 30:
            self.page.clock.fast_forward(30_000)
            self.move_pointer()
            seconds -= 30
        self.wait(seconds)

    def read(self, *stops, scroller="window"):
        """Make stops of (y, seconds)."""
        for y, seconds in stops:
            self.run(f"{scroller}.scrollTo(0, {y})")
            self.stay(seconds)

    def hide(self):
        self.page.evaluate(SET_VISIBILITY, "hidden")

    def show(self):
        self.page.evaluate(SET_VISIBILITY, "visible")

    def leave(self):
        """Within the site, which spares the browser a new process."""
        self.page.goto(urljoin(self.page.url, ELSEWHERE))

    def close_tab(self):
        # A second tab keeps the process, which a busy machine may kill before its last event.
        self.run(f"open('{ELSEWHERE}')")
        self.page.close()

    def start_afresh(self):
        """Undo what a test did to the tab, and return the script errors that it met."""
        for other in self.context.pages[1:]:
            other.close()
        self.page.unroute_all(behavior="ignoreErrors")
        if urlsplit(self.page.url).path not in (ELSEWHERE, "blank"):
            self.leave()
        self.page.set_viewport_size(VIEWPORT)
        errors, self.errors = self.errors, []
        return errors

    def close(self):
        self.context.close()
