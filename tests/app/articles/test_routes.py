from urllib.parse import quote

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from app.accounts.sites import SiteChange, add_site, change_site
from app.articles import corpus, identity
from app.articles.path import ARTICLE_PATH, PathArticle
from app.articles.routes import router
from tests.app.articles.newsroom import story


def test_put_stores_text_metadata_and_links_that_resolve_later(room, site, conn):
    change_site(conn, site, SiteChange(timezone="Europe/Paris"))
    stored = room.put(
        "a1",
        url="https://news.example/world/a1?utm_source=cms",
        title=" Storm\0 \n warning",
        html='<p>Read <a href="b2">more</a></p><img>',
        published="2026-07-01T09:30",
        authors=["Ann Lee"],
        tags=["sea", "sea"],
    )
    assert stored["url"] == "https://news.example/world/a1"
    assert (stored["title"], stored["tags"]) == ("Storm warning", ["sea"])
    assert stored["published"] == "2026-07-01T07:30:00Z"
    assert (stored["paragraphs"], stored["images"], stored["source"]) == (["Read more"], 1, "cms")
    link = {"url": "https://news.example/world/b2", "text": "more", "paragraph": 0, "start": 5}
    assert stored["links"] == [link | {"target": None}]
    assert stored["fetch"]["due_at"] is None

    room.put("b2", url="/world/b2/")
    assert room.client.get("/articles/a1").json()["links"] == [link | {"target": "b2"}]
    assert [
        (text.id, text.paragraphs, len(text.media)) for text in corpus.stream_texts(conn, site)
    ] == [("a1", ["Read more"], 1)]


def test_what_a_put_leaves_out_stays(room):
    room.put("a1", title="Storm", text="Wind.", tags=["sea"])
    changed = room.put("a1", section="World", tags=[])
    assert (changed["title"], changed["paragraphs"], changed["tags"]) == ("Storm", ["Wind."], [])


def test_an_empty_line_clears_its_field_but_the_url_stays(room):
    room.put("a1", title="Storm", section="World", language="en", url="/storm")
    cleared = room.put("a1", title="", section=" ", language=None, url="")
    assert (cleared["title"], cleared["section"], cleared["language"]) == (None, None, "en")
    assert cleared["url"] == "https://news.example/storm"


def test_unknown_fields_are_named_and_misnamed_ones_refused(room):
    sent = {"id": "a1", "title": "Storm", "text": "Wind.", "body": "Wind.", "status": "live"}
    assert room.client.put("/articles/a1", json=sent).json()["ignored_fields"] == ["body", "status"]
    for name, meant in {"body": "html or text", "Title": "title", "author": "authors"}.items():
        reply = room.client.put("/articles/a2", json={name: "Ann Lee", "section": "World"})
        assert reply.json() == {"detail": f"{name}: there is no such field. Send it as {meant}."}
    assert len(room.listed()) == 1


@pytest.mark.parametrize(
    "own_id", ["2026/05/storm", "tag:news,2026:a b?c#d%", "é/新", "a/revisions"]
)
def test_odd_ids_work_and_shadow_no_later_route(room, own_id):
    api = FastAPI()
    api.include_router(router)

    @api.get(f"{ARTICLE_PATH}/name")
    def name(article: PathArticle):
        return article.id

    later = TestClient(api, headers=room.client.headers)
    spellings = [quote(own_id, safe="")] + [quote(own_id)] * (own_id != "a/revisions")
    for path in spellings:
        assert room.put(path, text="Wind.")["id"] == own_id
        assert room.client.get(f"/articles/{path}").json()["id"] == own_id
        assert len(room.client.get(f"/articles/{path}/revisions").json()["revisions"]) == 1
        assert later.get(f"/articles/{path}/name").json() == own_id


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("x" * 400, {}),
        ("%20", {}),
        ("a", {"url": "javascript:alert(1)"}),
        ("a", {"url": "//"}),
        ("a", {"published": "0001-01-01T00:00:00+10:00"}),
        ("a", {"text": "x" * 2_000_001}),
        ("a", {"html": "<div>" * 5000}),
    ],
    ids=range(7),
)
def test_bad_input_is_refused_and_changes_nothing(room, path, content):
    assert room.client.put(f"/articles/{path}", json=content).status_code == 422
    assert room.listed() == []


def test_names_may_come_as_one_line_as_in_an_import(room):
    article = room.put("a1", authors="Lee, Ann; Bo  Chen", tags="sea, wind, sea")
    assert (article["authors"], article["tags"]) == (["Lee, Ann", "Bo Chen"], ["sea", "wind"])


def test_the_list_pages_and_searches(room):
    for number in range(5):
        room.put(f"a{number}", title=f"Storm 100% number{number}")
    ids, query = [], {"limit": 2}
    while (reply := room.client.get("/articles", params=query).json())["next"]:
        ids += [article["id"] for article in reply["articles"]]
        query["cursor"] = reply["next"]
    assert [*ids, reply["articles"][0]["id"]] == ["a4", "a3", "a2", "a1", "a0"]
    assert [article["id"] for article in room.listed(search="NUMBER3 100%")] == ["a3"]
    assert room.listed(search="_\0") == room.listed(url="\0") == []
    assert room.client.get("/articles?cursor=x").status_code == 422
    assert room.client.get("/articles/%00").status_code == 404


def test_revisions_page_from_the_newest(room):
    for text in ("One.", "One.", "One!", "Two."):
        room.put("a1", text=text)
    first = room.client.get("/articles/a1/revisions?limit=2").json()
    rest = room.client.get(f"/articles/a1/revisions?cursor={first['next']}").json()
    texts = [revision["paragraphs"] for revision in first["revisions"] + rest["revisions"]]
    assert texts == [["Two."], ["One!"], ["One."]]


def test_merging_keeps_ids_urls_text_and_versions(room, conn):
    text = story(8)
    kept, gone = room.view("/a1", title="Storm"), room.view("/a2", own_id="a2")
    version = room.read(kept, text[:2])
    room.put("a2", html="".join(f"<p><a href=/x>{line}</a>" for line in text), section="World")
    kept_id = room.article(kept)["id"]
    merged = room.client.post(f"/articles/{kept_id}/merge", json={"duplicate": "a2"}).json()
    assert (merged["id"], merged["title"], merged["section"]) == ("a2", "Storm", "World")
    assert (merged["paragraphs"], len(merged["links"])) == (text, 8)
    assert room.stubs(version) == {version}
    assert room.view("/a2") == kept
    assert len(room.listed()) == 1
    assert identity.survivors(conn, [kept, gone]) == {gone: kept}
    assert room.restated() == {kept, gone}
    again = room.client.post(f"/articles/{kept_id}/merge", json={"duplicate": "a2"})
    assert again.status_code == 409


def test_roles_and_sites(room, site, conn, client_as):
    room.put("a1")
    viewer, editor = client_as(site, "viewer"), client_as(site, "editor")
    assert viewer.put("/articles/a1", json={}).status_code == 403
    assert viewer.post("/articles/a1/fetch").status_code == 403
    assert editor.post("/articles/a1/fetch").status_code == 409
    assert editor.post("/articles/a1/merge", json={"duplicate": "a1"}).status_code == 403
    stranger = client_as(add_site(conn, "other.example"), "admin")
    assert stranger.get("/articles/a1").status_code == 404
