from datetime import UTC, datetime, timedelta

import lxml.html
import pytest

from app.accounts.roles import Role
from app.collect.intake import Intake
from app.collect.refusals import Outcome
from tests.app.dashboard.pages import PAGES, pages_of
from tests.beacons import BOUNCE, DEEP, beacon, count

MARKUP = '"><script>alert(1)</script><b id=injected>'


def parsed(reply):
    assert reply.status_code == 200, (reply.url, reply.text[-600:])
    return lxml.html.fromstring(reply.text)


def words(reply):
    return " ".join(parsed(reply).get_element_by_id("content").text_content().split())


def test_the_list_of_pages_is_complete():
    from app.dashboard.routes import PAGE_MODULES

    paths = {route.path for module in PAGE_MODULES for route in module.router.routes}
    assert {path for path in paths if path.startswith("/ui")} == {
        *PAGES,
        "/ui/new-site",
        "/ui/logout",
    }


def test_an_empty_site_says_what_is_missing(logged_in, client):
    client.put("/articles/a1", json={"title": "No readers yet"})
    admin = logged_in("admin")
    for path in pages_of("admin", "a1"):
        page = parsed(admin.get(path))
        assert "None" not in page.text_content().replace("None is in service", ""), path
        if not path.startswith(("/ui/settings", "/ui/password", "/ui/quality/label")):
            assert page.find_class("empty"), path
    assert "No readers yet" in words(admin.get("/ui/articles"))


def test_an_article_shows_the_figures_of_its_views(logged_in, site):
    count(site, beacon(DEEP, id="a1"), beacon(DEEP, id="a1"), beacon(BOUNCE, id="a1"))
    viewer = logged_in("viewer")
    page = parsed(viewer.get("/ui/article?id=a1"))
    stats = [stat.text_content() for stat in page.xpath("//*[@class='stat']//strong")]
    assert stats[:3] == ["3", "15\xa0s", "67%"]
    reached = [gauge.text_content() for gauge in page.xpath("//*[@class='gauge']/strong")]
    assert reached == ["100%"] * 2 + ["67%"] * 6 + ["0%"] * 2
    assert "joined the comments" not in page.text_content()
    assert "No view has ended in this slice" in words(viewer.get("/ui/article?id=a1&device=mobile"))


def test_an_article_is_drawn_again_only_when_it_has_news(logged_in, site, monkeypatch):
    monkeypatch.setattr("app.dashboard.pages.article.SETTLED_SECONDS", 10**12)
    viewer, address = logged_in("viewer"), "/ui/article?id=a1&device=desktop"
    count(site, beacon(id="a1"))
    # Dated ahead, so that the open view does not fall silent on a slow machine.
    soon = datetime.now(UTC) + timedelta(minutes=10)
    for news in (beacon(id="a1"), beacon(id="a1", end=0)):
        shown = {"If-None-Match": viewer.get(address).headers["ETag"]}
        count(site, beacon(id="b2", path="/b2"))
        assert viewer.get(address, headers=shown).status_code == 304
        count(site, news, at=soon)
        assert viewer.get(address, headers=shown).status_code == 200


def test_readers_a_day_leave_out_the_days_before_the_first_view(logged_in, site):
    for reader in range(3):
        count(site, beacon(), reader=reader + 1)
    assert "Readers a day 3 " in words(logged_in("viewer").get("/ui/articles?days=30"))


def test_a_wrong_address_gets_a_page_and_rest_keeps_to_json(logged_in):
    viewer = logged_in("viewer")
    reply = viewer.get("/ui/artcles")
    assert reply.status_code == 404 and "There is no such page" in reply.text
    assert viewer.get("/artcles").json() == {"detail": "Not Found"}


def test_every_page_copes_with_one_view_and_keeps_text_as_text(logged_in, client, site):
    described = {"title": MARKUP, "authors": [MARKUP], "section": MARKUP, "tags": [MARKUP]}
    client.put("/articles/a1", json=described | {"text": MARKUP, "url": "/a1"}).raise_for_status()
    client.put("/articles/a1/labels", json={"quality": "high", "rater": MARKUP}).raise_for_status()
    client.post("/site/tokens", json={"name": MARKUP}).raise_for_status()
    answers = {"after_read": 4, "perceived_quality": 2}
    url = f"https://news.example/a1?utm_campaign={MARKUP}"
    count(
        site, beacon(id="a1", url=url, segments=[MARKUP], answers=answers, hashes="", paragraphs=[])
    )
    teasers = [["https://news.example/a1", 1, 2000, True]]
    count(site, beacon(path="/", kind="page", teasers=teasers))
    admin = logged_in("admin")
    further = [
        f"/ui/articles?by={by}&origin=campaign&audience=segment" for by in ("authors", "tags")
    ]
    replies = [admin.get(path) for path in pages_of("admin", "a1") + further]
    replies.append(admin.get("/ui/articles", params={"search": MARKUP, "campaign": MARKUP}))
    replies.append(
        admin.post("/ui/draft", data={"title": MARKUP, "text": f"A </textarea>{MARKUP}"})
    )
    for reply in replies:
        assert not parsed(reply).xpath("//*[@id='injected'] | //script[not(@src)]"), reply.url
        assert "unsafe" not in reply.headers["content-security-policy"]
    assert MARKUP in words(admin.get("/ui/article?id=a1"))


def test_every_role_sees_that_beacons_arrive_and_only_admins_those_refused(conn, logged_in, site):
    intake = Intake()
    intake.count(site.id, Outcome.ACCEPTED)
    intake.count(site.id, Outcome.UNREGISTERED_HOST, "copy.example is not registered")
    intake.save(conn)
    for role in ("viewer", "admin"):
        shown = words(logged_in(role).get("/ui/settings/install"))
        assert "Beacons are arriving" in shown
        assert ("copy.example" in shown) == (role == "admin")


@pytest.mark.parametrize("role", ["viewer", "editor"])
def test_a_role_sees_its_own_pages_alone(logged_in, client, role):
    client.put("/articles/a1", json={"title": "A story"})
    user = logged_in(role)
    for path, least in PAGES.items():
        reply = user.get(path, params={"id": "a1"} if path == "/ui/article" else {})
        assert reply.status_code == (200 if Role(role).includes(Role(least)) else 403), path
        if role == "viewer":
            assert "data-api" not in reply.text, path
    assert user.get("/ui/new-site").status_code == 403


@pytest.mark.parametrize(
    ("query", "named"),
    [("from=yesterday", "from"), ("days=3", "days"), ("device=car", "device"), ("by=x", "by")],
)
def test_a_bad_address_gets_a_page_that_names_the_fault(logged_in, query, named):
    reply = logged_in("viewer").get(f"/ui/articles?{query}")
    assert reply.status_code == 422
    assert f'role="alert">{named}: ' in reply.text


def test_a_stranger_is_sent_to_log_in_and_then_back(logged_in):
    stranger = logged_in("viewer")
    stranger.cookies.clear()
    reply = stranger.get("/ui/articles?days=7", follow_redirects=False)
    assert reply.headers["location"] == "/login?next=%2Fui%2Farticles%3Fdays%3D7"
