from concurrent.futures import ThreadPoolExecutor

import pytest

from app.accounts.sites import add_site
from app.articles import identity, versions
from app.base.database import transaction
from tests.app.articles.newsroom import seen_text, story

STORM = {"title": "Storm closes the harbour"}


def test_an_article_appears_on_its_first_view_under_all_its_urls(room):
    key = room.view("/a1?utm_source=mail", **STORM)
    assert room.view("http://www.news.example:8080/a1/amp/") == key
    assert room.view("/print/7", canonical="/a1", **STORM) == key
    [article] = room.listed()
    assert (article["url"], article["title"]) == ("https://news.example/a1", STORM["title"])
    assert room.listed(url="https://news.example/print/7") == [article]


def test_sites_share_nothing(room, conn):
    other = add_site(conn, "other.example")
    room.view("/a1", own_id="a1")
    assert identity.find_references(conn, other, ["a1", "/a1", "https://news.example/a1"]) == {}


@pytest.mark.parametrize(
    "canonical", ["/", "https://news.example/index.html", "/world/", "/news", "https://b.example/x"]
)
def test_a_canonical_link_that_every_page_has_is_ignored(room, canonical):
    for _ in range(3):
        for name in ("a1", "a2", "a3"):
            room.view(f"/world/{name}", canonical=canonical, title=name)
    urls = {article["url"] for article in room.listed()}
    assert urls == {f"https://news.example/world/{name}" for name in ("a1", "a2", "a3")}


def test_a_canonical_link_does_not_drop_the_port(room):
    key = room.view("http://news.example:8123/a1", canonical="https://news.example/a1")
    assert room.article(key)["url"] == "http://news.example:8123/a1"


def test_an_id_that_markup_brings_later_joins_the_old_one(room):
    key = room.view("/a1", **STORM)
    derived = room.article(key)["id"]
    assert room.view("/a1", own_id="cms-1", **STORM) == key
    assert room.client.get("/articles/cms-1").json()["id"] == derived
    room.view("/a1", own_id="cms-1", **STORM)
    assert room.client.get(f"/articles/{derived}").json()["id"] == "cms-1"
    assert room.view("/renamed", own_id="cms-1", title="New headline") == key


def test_an_id_that_the_cms_brings_later_joins_the_old_one(room):
    key = room.view("/a1")
    derived = room.article(key)["id"]
    room.put("cms-1", url="https://www.news.example/a1/")
    assert [article["id"] for article in room.listed()] == ["cms-1"]
    assert room.client.get(f"/articles/{derived}").json()["id"] == "cms-1"


def test_the_cms_joins_an_id_and_a_url_that_were_known_apart(room):
    room.put("cms-1", title="Storm")
    by_url = room.view("/a1")
    room.put("cms-1", url="/a1")
    assert [article["id"] for article in room.listed()] == ["cms-1"]
    assert by_url in room.restated()


def test_markup_joins_an_id_and_a_url_that_were_known_apart(room, run_jobs):
    room.view("/a1", **STORM)
    room.put("cms-1", **STORM)
    room.view("/a1", times=2, own_id="cms-1", **STORM)
    run_jobs()
    assert [(a["id"], a["url"]) for a in room.listed()] == [("cms-1", "https://news.example/a1")]


def test_stories_with_ids_of_their_own_may_share_a_url(room):
    assert room.view("/stream", own_id="a") != room.view("/stream", own_id="b")


@pytest.mark.parametrize("own_id", [None, "a1"])
@pytest.mark.parametrize(
    "odd",
    [
        {"url": "/a1", "title": "Forged"},
        {"url": "/a1", "own_id": "forged"},
        {"url": "/a1", "own_id": "b2"},
        {"url": "/a1", "canonical": "/b2"},
        {"url": "/a1", "canonical": "/forged-1"},
        {"url": "/forged-1", "canonical": "/a1", "own_id": "a1"},
        {"url": "http://news.example:81/a1", "kind": "video"},
    ],
)
def test_one_odd_view_changes_no_known_article(room, run_jobs, own_id, odd):
    first = room.view("/a1", own_id=own_id, **STORM)
    second = room.view("/b2", own_id="b2", title="Ferry")
    before = room.listed()
    room.view(**odd)
    room.view(**odd, is_new_view=False)
    run_jobs()
    assert room.listed()[-2:] == before
    assert room.view("/a1", own_id=own_id, **STORM) == first
    assert room.view("/b2", own_id="b2", title="Ferry") == second


def test_one_view_cannot_book_a_future_story_for_an_old_one(room):
    old = room.view("/a1", **STORM)
    room.view("/next-1", canonical="/a1", **STORM)
    room.view("/a1", canonical="/next-2", own_id="next-3", **STORM)
    assert room.view("/next-1", title="One") != old
    assert room.view("/next-2", title="Two") != old
    assert room.view("/next-3", own_id="next-3", title="Three") != old


def test_readers_correct_a_forged_first_view_but_not_the_cms(room):
    key = room.view("/a1", title="Forged")
    room.view("/a1", times=2, **STORM)
    assert room.article(key)["title"] == STORM["title"]
    room.put("a1", url="/a1", title="From the CMS")
    room.view("/a1", times=50, **STORM)
    assert room.article(key)["title"] == "From the CMS"


def test_scattered_odd_views_never_add_up(room):
    key = room.view("/a1", **STORM)
    for _ in range(5):
        room.view("/a1", title="Sturm schließt den Hafen")
        room.view("/a1", times=3, **STORM)
    assert room.article(key)["title"] == STORM["title"]


def test_a_section_that_one_view_took_for_an_article_leaves_the_list(room, site):
    room.view("/world")
    with transaction() as conn:
        identity.note_lists(
            conn, site, ["https://news.example/world/"] * 2 + ["https://news.example/"]
        )
    assert room.listed() == []


def test_references_are_ids_or_urls_and_unknown_ones_are_created(room, site):
    key = room.view("/a1", own_id="a1")
    names = [
        "a1",
        "http://news.example/a1/",
        "new",
        "/new",
        "https://b.example/x",
        "\0" + "é" * 1999,
    ]
    with transaction() as conn:
        keys = identity.resolve_references(conn, site, names)
        assert identity.resolve_references(conn, site, names) == keys
    assert keys["a1"] == keys["http://news.example/a1/"] == key
    assert len(set(keys.values())) == len(room.listed()) == 5


def test_workers_that_meet_the_same_new_articles_agree(room, site, conn):
    def work(seed):
        numbers = sorted(range(40), key=lambda number: hash((number, seed)))
        pages = [identity.Page(f"https://news.example/a{n}", title=f"T{seed}") for n in numbers]
        with transaction() as batch:
            keys = identity.resolve_pages(batch, site, pages)
            ids = versions.register_versions(batch, [seen_text(key, story(5)) for key in keys])
        return dict(zip(numbers, zip(keys, ids, strict=True), strict=True))

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(work, range(8))
    assert all(other == first for other in others)
    assert len(room.listed()) == 40
    assert conn.execute("SELECT sum(views) FROM text_versions").fetchone().sum == 8 * 40
