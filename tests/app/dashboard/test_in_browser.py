"""A site with a month of simulated readers and every model, as each role uses it."""

import csv
from random import Random
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from app.accounts.sites import add_site, get_site
from app.base.database import transaction
from app.demo.history import MODELS, simulate_past
from app.demo.newsroom import publish_generated
from app.training.schedule import trainer
from tests.app.dashboard.browser import NARROW_AND_DARK, flaws, tab
from tests.app.dashboard.pages import pages_of, session_of
from tests.beacons import beacon
from tests.conftest import installation
from tests.processes import send, serving
from tests.tracker.conftest import chromium

__all__ = ["chromium"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def gazette(postgres, template, tmp_path_factory, chromium):
    with installation(postgres, template, tmp_path_factory.mktemp("data")):
        random = Random(1)
        with transaction() as conn:
            site = add_site(conn, "news.example")
            stories = publish_generated(conn, site, random, "https://news.example")
        simulate_past(site, random, stories, 6000)
        for kind in MODELS:
            with transaction() as conn:
                trainer(kind)(conn, site)
        with serving() as server:
            yield SimpleNamespace(
                url=server.url,
                lead=max(stories, key=lambda story: story.popularity),
                open=lambda role, **options: tab(
                    chromium, server.url, session_of(site, role), **options
                ),
            )


@pytest.mark.parametrize(("role", "options"), [("admin", {}), ("editor", NARROW_AND_DARK)])
def test_every_page_is_full_and_accessible(gazette, role, options):
    found = []
    with gazette.open(role, **options) as page:
        for path in pages_of(role, gazette.lead.id):
            assert page.goto(path).status == 200, path
            if path not in ("/ui", "/ui/draft", "/ui/quality", "/ui/settings/health"):
                assert page.locator(".empty").count() == 0, path
            found += flaws(page)
    assert found == []


def test_a_view_has_an_address_and_the_back_button_returns_to_it(gazette):
    with gazette.open("viewer") as page:
        page.goto("/ui/articles")
        page.get_by_role("link", name="7 days").click()
        page.wait_for_url("**days=7*")
        page.get_by_text("Dates and filters").click()
        page.get_by_role("combobox", name="Device").select_option("mobile")
        page.get_by_role("button", name="Apply").click()
        page.wait_for_url("**device=mobile*")
        page.get_by_role("searchbox").fill("night ferry")
        page.keyboard.press("Enter")
        page.wait_for_url("**search=night+ferry*")
        assert "days=7" in page.url and "device=mobile" in page.url
        views = page.locator("#ranking tbody td").first.inner_text()
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        exported = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert exported[0]["id"] == gazette.lead.id
        assert len(exported) == page.locator("#ranking tbody tr").count()

        page.get_by_role("link", name=gazette.lead.title).click()
        expect(page.locator(".stat strong").first).to_have_text(views)
        expect(page.locator(".passage").first).to_contain_text("For eleven years")
        page.go_back()
        expect(page.get_by_role("searchbox")).to_have_value("night ferry")


def test_now_updates_itself(gazette):
    with gazette.open("viewer", viewport={"width": 1920, "height": 1080}) as page:
        page.goto("/ui?wall=1")
        expect(page.get_by_text("Nobody is reading just now")).to_be_visible()
        assert send(gazette.url, beacon(path="/storm", title="A storm is coming", end=0)) == 204
        expect(page.get_by_role("link", name="A storm is coming")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollHeight") == 1080


def test_long_and_right_to_left_names_fit_a_phone(gazette):
    word, arabic = "Donaudampfschiff" * 8, "هل تعود العبّارات (BBC)!"
    link = f"<a href='https://other.example/{word}'>{word}</a>"
    described = {"title": arabic, "url": "/odd", "authors": [word], "section": word, "html": link}
    with gazette.open("editor", **NARROW_AND_DARK) as page:
        assert page.request.put("/articles/odd", data=described).ok
        page.goto("/ui/articles?search=BBC")
        title = page.get_by_role("link", name=arabic)
        expect(title).to_have_css("direction", "rtl")
        title.click()
        page.wait_for_url("**id=odd*")
        expect(page.get_by_role("heading", name=arabic)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_draft_gets_a_prediction_and_links(gazette):
    with gazette.open("viewer") as page:
        page.goto("/ui/draft")
        page.get_by_label("Headline").fill("Patients wait")
        text = "Nurses say that the wards are full, and the hospital wing is late. " * 12
        page.get_by_role("textbox", name="Text").fill(text)
        page.get_by_role("button", name="Predict").click()
        verdict = page.locator("#verdict")
        expect(verdict).to_contain_text("Similar past pieces")
        expect(verdict).to_contain_text("hospital wing”")
        assert flaws(page) == []


def test_an_editor_labels_by_keyboard(gazette):
    with gazette.open("editor") as page:
        page.goto("/ui/quality/label")
        labels = page.locator("form[data-api]").get_attribute("data-api")
        for key in "qf3l":
            page.keyboard.press(key)
        expect(page.get_by_text("You have labelled 1 article.")).to_be_visible()
        raters = page.request.get(labels).json()["raters"]
        [mine] = [label for label in raters if label["rater"] == "editor@news.example"]
        expected = {"quality": "low", "authenticity": "high", "headline": "low", "value": None}
        assert mine.items() >= (expected | {"title_persuasion": 3}).items()


def test_an_admin_changes_settings(gazette):
    with gazette.open("admin") as page:
        page.goto("/ui/settings/site")
        page.get_by_label("Further hosts").fill("old.example, blog.example")
        page.get_by_role("button", name="Save hosts and zone").click()
        expect(page.get_by_text("Saved.")).to_be_visible()
        page.get_by_label("Idle after").fill("90")
        page.get_by_role("button", name="Save thresholds").click()
        expect(page.get_by_text("They hold for new views")).to_be_visible()
        with transaction() as conn:
            site = get_site(conn, "news.example")
        assert set(site.aliases) == {"old.example", "blog.example"}
        assert site.thresholds.idle_seconds == 90

        page.get_by_role("link", name="Users and tokens").click()
        page.wait_for_url("**/access?*")  # And so for the script that sends its forms.
        page.get_by_label("What it is for").fill("The CMS")
        page.get_by_role("button", name="Create token").click()
        bearer = {"Authorization": f"Bearer {page.locator('output pre').inner_text()}"}
        assert page.request.get("/articles", headers=bearer).status == 200
        page.get_by_role("button", name="Revoke: The CMS").click()
        expect(page.get_by_role("button", name="Revoke: The CMS")).to_have_count(0)
        assert page.request.get("/articles", headers=bearer).status == 401


def test_an_upload_is_imported_or_told_its_fault(gazette):
    def upload(text):
        file = {"name": "articles.csv", "mimeType": "text/csv", "buffer": text.encode()}
        page.locator("[type=file]").set_input_files(file)
        page.get_by_role("button", name="Import").click()

    with gazette.open("editor") as page:
        page.goto("/ui/settings/data")
        upload("id;title;published\nu1;Uploaded;soon\n")
        expect(page.locator("output")).to_contain_text("published")
        assert page.request.get("/articles/u1").status == 404
        upload("id;title\nu1;Uploaded\n")
        expect(page.locator("output")).to_contain_text("stored: 1")
        assert page.request.get("/articles/u1").json()["title"] == "Uploaded"
