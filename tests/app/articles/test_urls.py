import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.accounts.sites import Site
from app.articles.urls import alias_of, is_preview, parse

SITE = Site(1, "news.example", ("old.example",), "UTC", 1, None)


@pytest.mark.parametrize(
    "variant",
    [
        "https://news.example/world/storm?utm_source=x&utm_campaign=50%",
        "https://news.example/world/storm?fbclid=1&gclid=2&msclkid=3&mc_cid=4&cid=5&ref=6",
        "https://news.example/world/storm/",
        "http://www.news.example/world/storm",
        "https://NEWS.example.:8443/world/storm#comments",
        "https://m.news.example/world//storm",
        "https://old.example/world/storm",
        "https://amp.news.example/world/storm",
        "https://news.example/world/storm/amp/",
        "https://news.example/amp/world/storm",
        "https://news.example/world/storm.amp",
        "https://news.example/world/storm?amp=1&outputType=amp",
        "https://news.example/world/storm/index.html",
        "https://news.example/world/%73torm;jsessionid=A1",
        "https://news.example/world/storm?page=2",
        "https://news.example/world/storm?name=Ann&email=ann@mail.example&view=print",
        "/world/storm",
    ],
)
def test_variants_are_one_url(variant):
    assert alias_of(SITE, variant) == alias_of(SITE, "https://news.example/world/storm")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/?p=123", "/?p=124"),
        ("/caf%E9", "/caf%E8"),
        ("/story.php?storyId=1", "/story.php?storyId=2"),
        ("/news/articleView.html?idxno=1", "/news/articleView.html?idxno=2"),
        ("/index.php?title=Storm", "/index.php?title=Flood"),
        ("/noticia.php?cod=1", "/noticia.php?cod=2"),
        ("/read?aid=1", "/read?aid=2"),
        ("/show-the-story.php?sid=1", "/show-the-story.php?sid=2"),
        ("/show-the-story?p=1", "/show-the-story?p=2"),
        ("https://video.example/watch?v=A", "https://video.example/watch?v=B"),
        ("/?q=node/1", "/?q=node/2"),
        ("/#/story/1", "/#/story/2"),
        ("/wiki/Ant", "/wiki/ANT"),
        ("/tags/amplifier", "/tags/lifier"),
        ("/a", "https://elsewhere.example/a"),
        ("/" + "x" * 3000 + "1", "/" + "x" * 3000 + "2"),
    ],
)
def test_different_stories_stay_apart(one, other):
    assert alias_of(SITE, one) != alias_of(SITE, other)


@pytest.mark.parametrize("path", ["/world/storm-closes-harbour", "/storm_shuts_port/81"])
def test_a_newsletters_marks_on_a_headline_are_dropped(path):
    url = f"https://news.example{path}"
    assert parse(f"{url}?sid=a1&nid=7&uuid=reader-9&content=top&v=2").url == url


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("/news.asp?nr=12&member=88", "/news.asp?nr=12"),
        ("/news.asp?member=88&id=12", "/news.asp?id=12"),
        ("/news.asp?utm_id=12", "/news.asp"),
        ("/storm-closes-harbour.php?nr=12", "/storm-closes-harbour.php"),
    ],
)
def test_a_scripts_first_number_names_its_story_unless_another_parameter_does(given, kept):
    assert alias_of(SITE, given) == kept


def test_spellings_of_an_escape_are_one():
    assert alias_of(SITE, "/café") == alias_of(SITE, "/caf%c3%a9")
    assert alias_of(SITE, "/?id=1&p=2") == alias_of(SITE, "/?p=2&utm_medium=x&id=1")


def test_the_stored_url_keeps_its_port_and_only_naming_parameters():
    address = parse("http://ann:secret@localhost:8123/a/?token=secret&p=7#top")
    assert address.url == "http://localhost:8123/a/?p=7"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/?p=7&preview=true", True),
        ("/storm/?preview_id=7&preview_nonce=abc", True),
        ("/storm?x-craft-live-preview=abc", True),
        ("/node/preview/5d2/full", True),
        ("/p/0a1b2c3d-1111-2222-3333-444455556666/", True),
        ("/admin/pages/3/edit/preview/", True),
        ("/storm?preview=false", False),
        ("/sport/match-preview", False),
        ("/sport/preview/final", False),
        ("/storm?utm_campaign=preview", False),
    ],
)
def test_previews(path, expected):
    assert is_preview(f"https://news.example{path}") is expected


PIECES = [*"/?&=#%.!;:aé\0\ud800 ", "amp", "p=", "%E9", "index.html"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_the_stored_url_names_the_same_article(tail):
    url = f"https://news.example/{tail}"
    assert alias_of(SITE, parse(url).url) == alias_of(SITE, url)
