"""A tab that fails its test on a script error, a blocked resource or a foreign request."""

from contextlib import contextmanager

from axe_playwright_python.base import AXE_SCRIPT

from app.accounts.sessions import SESSION_COOKIE
from tests.beacons import BROWSER

NARROW_AND_DARK = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}
# Filtered in the page and without selectors: axe's whole report takes longer than its checks.
SERIOUS_FINDINGS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], selectors: false });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes }) => `${location}: ${id} in ${nodes[0].html.slice(0, 200)}`);
}"""


@contextmanager
def tab(chromium, url, session=None, **options):
    faults = []

    def check_request(request):
        if not request.url.startswith(f"{url}/"):
            faults.append(request.url)

    def check_message(message):
        # A refusal that a form shows to its user is logged too.
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    with chromium.new_context(base_url=url, user_agent=BROWSER, **options) as context:
        if session:
            context.add_cookies([{"name": SESSION_COOKIE, "value": session, "url": url}])
        page = context.new_page()
        page.on("request", check_request)
        page.on("console", check_message)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
    assert not faults, faults


def flaws(page):
    """Serious findings of axe-core, and a page that is wider than its screen."""
    page.evaluate(AXE_SCRIPT)
    found = page.evaluate(SERIOUS_FINDINGS)
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append(f"{page.url}: scrolls sideways")
    return found
