import pytest

from app.accounts.sites import add_site
from app.articles import fetch_queue
from app.articles.fetcher import fetch_due
from tests.app.articles.newsroom import story
from tests.app.articles.web import page

TEXT = story(12)
TITLE = "Storm closes the harbour"
MARKED = '<meta property="og:type" content="article">'
WALL = ["We and our partners use cookies. Give your consent to continue to the site."] * 2


@pytest.fixture
def site(conn):
    return add_site(conn, "localhost")


@pytest.fixture
def fetch(room, site):
    def fetch_again(key):
        room.client.post(f"/articles/{room.article(key)['id']}/fetch").raise_for_status()
        fetch_due(site.id)
        return room.article(key)

    return fetch_again


def test_a_new_article_is_fetched_by_a_job(room, web, run_jobs):
    linked = [f'<a href="/b2">{TEXT[0]}</a>', *TEXT[1:5], f"<img>{TEXT[5]}", *TEXT[6:]]
    head = '<meta property="article:published_time" content="2026-05-01T09:30:00+02:00">'
    key = room.view(web.add("/a1", page(linked, head=head)), title=f"{TITLE} | The News")
    version = room.read(key, TEXT)
    run_jobs()
    article = room.article(key)
    assert (article["title"], article["language"]) == (TITLE, "en")
    assert article["published"] == "2026-05-01T07:30:00Z"
    assert (article["revision"], article["images"]) == (1, 1)
    assert [link["url"] for link in article["links"]] == [web.add("/b2")]
    assert article["fetch"]["fetched_at"] and not article["fetch"]["due_at"]
    assert room.align(key, version) == (TEXT, {version: list(range(12))})
    assert len(web.requests) == 1


def test_a_page_under_another_title_is_known_by_its_paragraphs_once_a_view_ends(room, web, site):
    key = room.view(web.add("/a1", page(TEXT)), title="A title that a script has set")
    fetch_due(site.id)
    assert "another page" in room.article(key)["fetch"]["error"]
    room.read(key, TEXT)
    fetch_due(site.id)
    assert room.article(key)["paragraphs"] == TEXT


def test_a_fetched_text_withstands_a_forged_view_and_shows_up_a_stub(room, web, fetch):
    key = room.view(web.add("/a1", page(TEXT, head=MARKED)), title="Forged")
    room.read(key, story(40, seed=1))
    stub = room.read(key, TEXT[:2], times=20)
    article = fetch(key)
    assert (article["title"], article["paragraphs"]) == (TITLE, TEXT)
    assert room.stubs(stub) == {stub}


@pytest.mark.parametrize(
    "fetched",
    [[*story(30, seed=3), *TEXT], [*TEXT, " ".join(story(30, seed=3))]],
    ids=["menus", "one hidden block"],
)
def test_what_the_fetcher_mistakes_for_text_makes_no_stub(room, web, fetch, fetched):
    key = room.view(web.add("/a1", page(fetched)), title=TITLE)
    whole = room.read(key, TEXT)
    assert fetch(key)["paragraphs"] == TEXT
    assert room.stubs(whole) == set()


def test_an_edited_page_gets_a_revision(room, web, fetch):
    key = room.view(web.add("/a1", page(TEXT)), title=TITLE)
    version = room.read(key, TEXT, times=3)
    fetch(key)
    edited = [story(1, seed=2)[0], *TEXT[:3], TEXT[3].replace("a", "e", 1), *TEXT[4:]]
    web.add("/a1", page(edited))
    article = fetch(key)
    assert (article["paragraphs"], article["revision"]) == (edited, 2)
    assert room.align(key, version).positions[version] == list(range(1, 13))
    room.read(key, edited)
    assert (room.article(key)["paragraphs"], room.article(key)["revision"]) == (edited, 2)


@pytest.mark.parametrize("fetched_first", [True, False])
def test_a_fetched_stub_is_not_the_text(room, web, fetch, fetched_first):
    key = room.view(web.add("/a1", page([*TEXT[:2], "Subscribe to read on."])), title=TITLE)
    if fetched_first:
        fetch(key)
    full = room.read(key, TEXT)
    assert fetch(key)["paragraphs"] == TEXT[:2] + [None] * 10
    assert room.stubs(full) == set()


def test_a_stub_that_says_so_is_no_text(room, web, fetch):
    head = """<script type="application/ld+json">
        {"@type": "NewsArticle", "isAccessibleForFree": false, "articleSection": "Sea"}</script>"""
    article = fetch(room.view(web.add("/a1", page(TEXT[:2], head=head)), title=TITLE))
    assert (article["section"], article["paragraphs"]) == ("Sea", None)


@pytest.mark.parametrize(
    "html",
    [page(WALL, "Before you continue", MARKED), page(story(9, 3), "Oops"), page(WALL), ""],
    ids=["wall", "error", "wall under the title", "empty"],
)
def test_a_consent_wall_or_error_page_is_not_the_article(room, web, fetch, html):
    key = room.view(web.add("/a1", html), title=TITLE)
    assert fetch(key)["paragraphs"] is None
    room.read(key, TEXT)
    article = fetch(key)
    assert (article["title"], article["paragraphs"]) == (TITLE, [None] * 12)


def test_a_withdrawn_story_does_not_become_the_page_that_it_redirects_to(room, web, fetch):
    web.add("/other-1", page(story(9, 3), "Ferry is late", MARKED))
    url = web.add("/a1", status=302, Location="/other-1")
    article = fetch(room.view(url, title=TITLE))
    assert (article["url"], article["title"], article["paragraphs"]) == (url, TITLE, None)
    assert "another page" in article["fetch"]["error"]


def test_a_page_confirms_its_id_and_its_new_url(room, web, run_jobs):
    new = web.add("/storm-2", page(TEXT, article='data-rg-article="cms-7"'))
    room.view(web.add("/storm-1", status=301, Location=new), title=TITLE)
    room.view(new, title=TITLE)
    run_jobs()
    assert [(article["id"], article["url"]) for article in room.listed()] == [("cms-7", new)]


def test_the_cms_wins_and_the_page_fills_in(room, web, fetch):
    url = web.add("/a1", page(TEXT, head=MARKED))
    room.put("a1", url=url, title="From the CMS", text="Own text.")
    key = room.view(url)
    assert room.article(key)["fetch"]["due_at"] is None
    article = fetch(key)
    assert (article["title"], article["paragraphs"]) == ("From the CMS", ["Own text."])
    assert article["language"] == "en"


def test_failures_are_retried_a_few_times(room, web, site, conn, monkeypatch):
    monkeypatch.setattr(fetch_queue, "REQUESTS_PER_SECOND", 1000)
    failing = room.view(web.add("/a1", status=503))
    recovering = room.view(web.add("/a2", status=503), title=TITLE)
    for _ in range(fetch_queue.MAX_ATTEMPTS + 1):
        fetch_due(site.id)
        web.add("/a2", page(TEXT))
        conn.execute("UPDATE article_fetches SET due_at = now() WHERE due_at IS NOT NULL")
    assert room.article(recovering)["paragraphs"] == TEXT
    assert room.article(failing)["fetch"]["error"] == "The site answered 503."
    assert len(web.requests) == fetch_queue.MAX_ATTEMPTS + 2


def test_each_request_to_a_host_waits_for_its_turn(conn):
    with conn.transaction():
        waits = [fetch_queue.take_turn(conn, host) for host in ("a", "a", "b", "a")]
    assert waits == pytest.approx([0, 0.2, 0, 0.4])
