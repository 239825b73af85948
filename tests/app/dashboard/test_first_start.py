import re

from playwright.sync_api import expect

from tests.app.dashboard.browser import NARROW_AND_DARK, flaws, tab
from tests.beacons import beacon
from tests.processes import send, serving
from tests.tracker.conftest import chromium

__all__ = ["chromium"]

PASSWORD = "a long enough password"


def test_from_the_printed_link_to_the_first_beacon(database, chromium):
    with serving() as server, tab(chromium, server.url, **NARROW_AND_DARK) as page:
        link = server.says(r"one-time link: (\S+)\n")[1]
        page.goto(link)
        assert flaws(page) == []
        page.get_by_label("Email address").fill("owner@news.example")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create admin").click()

        page.wait_for_url("**/new-site")  # And so for the script that fills in the zone.
        expect(page.get_by_label("Months to keep")).to_have_value("13", timeout=30_000)
        assert flaws(page) == []
        page.get_by_label("Domain").fill("https://News.example/")
        page.get_by_role("button", name="Add site").click()

        page.wait_for_url("**/install?*")
        tag = f'<script defer src="{server.url}/rg.js" data-site="news.example"></script>'
        expect(page.locator("#snippet")).to_have_text(tag, timeout=30_000)
        expect(page.locator("#check")).to_contain_text("Waiting for the first beacon")
        assert send(server.url, beacon(title="The first story")) == 204
        page.get_by_role("link", name="The first story").click()
        page.wait_for_url("**/article?*")
        expect(page.locator(".passage")).to_have_count(10, timeout=30_000)
        assert page.request.get("/site/retention").json()["view_months"] == 13

        article = page.url
        page.locator(".top summary").click()
        page.get_by_role("button", name="Log out").click()
        page.wait_for_url("**/login")
        assert page.goto(link).status >= 400
        page.goto(article)
        assert flaws(page) == []
        page.get_by_label("Email address").fill("Owner@news.example")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(re.compile(re.escape(article)))
