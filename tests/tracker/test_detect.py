import json
import unicodedata
import zlib

import pytest

from tests.tracker import pages
from tests.tracker.publisher_pages import ARTICLES, CARD, LISTS, cards, filler, page
from tests.tracker.real_pages import texts_seen, word_f1
from tests.tracker.teaser_pages import FOOTER, MENU, SHAPES, SUMMARY, front_page, teasers

TITLE = "<h1>The harbour report</h1>"
DATED = '<meta property="article:published_time" content="2026-01-05">'
TEN = [pages.paragraph_text(i) for i in range(10)]


def marked_up(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def hashes_of(texts):
    letters = ("".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))) for text in texts)
    return "".join(f"{zlib.crc32(text.encode()):08x}" for text in letters)


@pytest.fixture
def view_of(reader, news):
    def read(content, *, query="", attributes=""):
        html = pages.document(content, script=pages.tag(attributes))
        reader.open(news.add("/a", html) + query)
        reader.wait(2)
        reader.hide()
        return news.ended()[0]

    return read


def test_the_worked_example_needs_no_markup(view_of):
    view = view_of(pages.story(markup=False))
    assert view["kind"] == "article"
    assert view["hashes"] == hashes_of(TEN)
    assert (view["header"], view["body"], view["comments"]) == ([0, 200], [200, 3000], [3200, 1000])


@pytest.mark.parametrize("wrapper", ["{}", "<article>{}</article>", "<main><div>{}</div></main>"])
def test_a_plain_page_of_short_paragraphs_is_an_article(view_of, wrapper):
    texts = [f"Paragraph {i}" for i in range(10)]
    view = view_of(wrapper.format(TITLE + marked_up(texts)) + "<div>The end</div>")
    assert (view["kind"], view["hashes"]) == ("article", hashes_of(texts))


def test_a_title_may_link_to_its_own_page(view_of):
    story = (
        pages.story(markup=False).replace("<h1>", "<h1><a href='/a'>").replace("</h1>", "</a></h1>")
    )
    assert view_of(story, query="?utm_source=mail")["header"] == [0, 200]


CLUTTER = {
    "caption": f"<figure><img alt=''><figcaption>{SUMMARY}</figcaption></figure>",
    "ad": f"<div class='ad-slot'><p>{SUMMARY}</p></div>",
    "label": "<div>Advertisement</div>",
    "link": "<p>Read more: <a href='/story/1'>The council votes on the harbour plan today</a></p>",
    "aside": f"<aside>{teasers(range(3))}</aside>",
    "ignored": f"<p data-rg-ignore>{SUMMARY}</p>",
}


def test_clutter_in_and_around_the_text_is_left_out(view_of):
    text = marked_up(TEN[:5]) + "".join(CLUTTER.values()) + marked_up(TEN[5:])
    thread = "".join(f"<li class='comment'>{marked_up([SUMMARY] * 15)}</li>" for _ in range(9))
    view = view_of(
        f"{MENU}<div class='has-sidebar'>{TITLE}<div>{text}</div><ol>{thread}</ol></div>{FOOTER}"
        f"<div hidden>{marked_up([SUMMARY] * 40)}</div>"
    )
    assert view["hashes"] == hashes_of(TEN)


@pytest.mark.parametrize(
    "layout",
    [
        "<div class='part'>{}</div><div class='ad'></div><div class='part'>{}</div>",
        "{}<div class='rest'>{}</div>",
        "<div class='opening'>{}</div><div class='rest'>{}</div>",
    ],
)
def test_a_text_in_several_containers_is_whole(view_of, layout):
    text = layout.format(marked_up(TEN[:2]), marked_up(TEN[2:]))
    assert view_of(f"<article>{TITLE}{text}</article>")["hashes"] == hashes_of(TEN)


def test_paragraphs_made_of_line_breaks_have_their_own_boxes(view_of):
    view = view_of(f"{TITLE}<div>{'<br><br>'.join(TEN)}</div>")
    tops = view["paragraphs"][::3]
    assert view["hashes"] == hashes_of(TEN)
    assert tops == sorted(set(tops))


@pytest.mark.parametrize(
    "sentence",
    [
        "市议会周二开会，同意在冬季风暴到来之前修复旧港口的围墙。",
        "وافق المجلس على إصلاح السور القديم",
    ],
)
def test_any_language(view_of, sentence):
    texts = [f"{sentence} {i}" for i in range(6)]
    view = view_of(f"{MENU}<div>{TITLE}<div>{marked_up(texts)}</div></div>{FOOTER}")
    assert view["hashes"] == hashes_of(texts)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_list_of_teasers_is_no_article(view_of, shape):
    blurb = f"<h1>Politics</h1><p>{SUMMARY}</p>"
    view = view_of(front_page(blurb + teasers(range(12), SHAPES[shape])))
    assert view["kind"] == "page"
    assert not view.get("paragraphs")


@pytest.mark.parametrize(
    "layout",
    [
        "<article><h1>Home</h1>{}</article>",
        f"{DATED}<h1>Politics</h1>{{}}",
        "<h1>Politics</h1><div>{}</div><div>" + marked_up(TEN) + "</div>",
        "<div hidden>" + marked_up(TEN * 5) + "</div><h1>Politics</h1><div>{}</div>",
    ],
    ids=["in one article element", "dated", "above small print", "with a closed dialog"],
)
def test_nor_is_a_list_that_looks_more_like_one(view_of, layout):
    assert view_of(front_page(layout.format(teasers(range(12), SHAPES["divs"]))))["kind"] == "page"


@pytest.mark.parametrize("shape", ["article", "list"])
def test_nor_is_a_list_that_a_plug_in_has_tagged_as_an_article(view_of, shape):
    tags = f'{DATED}<meta property="og:type" content="article"><h1>Politics</h1><p>{SUMMARY}</p>'
    assert view_of(front_page(tags + teasers(range(12), SHAPES[shape])))["kind"] == "page"


def test_a_brief_chinese_story_among_teasers_is_an_article(view_of):
    text = marked_up(["市议会周二开会，同意在冬季风暴到来之前修复旧港口的围墙。"] * 2)
    story = f"{DATED}<div><h1>市议会同意修复旧港口围墙</h1><div>{text}</div></div>"
    assert view_of(front_page(story + teasers(range(12), SHAPES["list"])))["kind"] == "article"


@pytest.mark.parametrize("tag", ["article", "div"])
def test_a_paywall_stub_among_teasers_is_an_article(view_of, tag):
    title = "<h1>The harbour wall will be repaired at last</h1>"
    stub = f"<{tag}>{title}<div>{marked_up(TEN[:2])}</div></{tag}>"
    view = view_of(front_page(f"{stub}<section>{teasers(range(12))}</section>"))
    assert (view["kind"], view["hashes"]) == ("article", hashes_of(TEN[:2]))


@pytest.mark.parametrize("shape", ARTICLES)
def test_articles_of_common_publishing_systems(reader, news, shape):
    html, text = ARTICLES[shape]
    reader.open(news.add("/a", html))
    view = news.first_view()
    assert view["kind"] == "article"
    assert word_f1(" ".join(texts_seen(view, html)), " ".join(text)) > 0.9


@pytest.mark.parametrize("shape", LISTS)
def test_lists_of_common_publishing_systems(reader, news, shape):
    reader.open(news.add("/a", LISTS[shape]))
    assert news.first_view()["kind"] == "page"


@pytest.mark.parametrize(
    ("query", "kind"), [("", "page"), ("?utm_source=mail", "page"), ("?p=7", "article")]
)
def test_a_home_page_with_a_long_welcome_is_known_by_its_address(reader, news, query, kind):
    welcome = f"<main><h1>Welcome to the voice of the harbour</h1>{filler(5)}</main>"
    reader.open(news.add("/", page(welcome + cards(CARD))) + query)
    assert news.first_view()["kind"] == kind


def test_an_error_page_is_no_article(reader, news):
    html = page("<h1>Not found</h1><p>It may have moved.</p><p>Try a search.</p>")
    reader.page.route(
        "**/gone", lambda route: route.fulfill(status=404, content_type="text/html", body=html)
    )
    reader.open(f"{news.origin}/gone")
    assert news.first_view()["kind"] == "page"


LIVE_DATA = json.dumps({"@type": "LiveBlogPosting"})
PICTURE = "<figure><img alt='' width=600 height=400><figcaption>The quay</figcaption></figure>"
VIDEO = "<video width=600 height=300></video>"
UPDATES = "".join(f"<article><time>9:{10 + i}</time><p>{TEN[i]}</p></article>" for i in range(10))


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("live", f"{marked_up(TEN)}<script type='application/ld+json'>{LIVE_DATA}</script>"),
        ("live", f"<div>{UPDATES}</div>"),
        ("gallery", marked_up(TEN[:1]) + PICTURE * 8),
        ("gallery", PICTURE * 8),
        ("video", VIDEO + marked_up(TEN[:1])),
        ("article", VIDEO + marked_up(TEN) + PICTURE * 8),
    ],
    ids=["declared", "timed", "pictures", "only pictures", "player", "illustrated"],
)
def test_kinds(view_of, kind, content):
    assert view_of(f"<main>{TITLE}{content}</main>")["kind"] == kind


def test_media_are_those_of_header_and_text(view_of):
    image = "<img alt='' style='display:block;width:600px;height:{}px'>".format
    text = f"{marked_up(TEN[:5])}{VIDEO}<div class='ad'>{image(250)}</div>{marked_up(TEN[5:])}"
    view = view_of(
        f"{image(90)}<article>{TITLE}<figure>{image(400)}</figure><div>{text}</div></article>"
        f"<div>{image(120)}</div>"
    )
    assert (view["media"][::3], view["media"][2::3]) == ([0, 1], [400, 300])
    assert view["header"][1] > 400


@pytest.mark.parametrize(
    "thread",
    [
        "<div id='disqus_thread' style='height:300px'></div>",
        "<div id='coral_thread' style='height:300px'></div>",
        "<div id='comments' class='comments-area' style='height:300px'></div>",
        "<section class='ArticleComments' style='height:300px'><textarea></textarea></section>",
        "",
    ],
)
def test_comments_are_the_thread_and_never_a_link_to_it(view_of, thread):
    link = "<div class='comments'><a href='#comments'>3 comments</a></div>"
    view = view_of(f"<article>{TITLE}{link}<div>{marked_up(TEN)}</div>{link}</article>{thread}")
    assert view.get("comments", [0, 0])[1] == (300 if thread else 0)


@pytest.mark.parametrize(
    ("markup", "attributes"),
    [("data-rg-body", "data-body='.long'"), ("", "data-body='.chosen'")],
)
def test_a_named_body_is_taken_literally(view_of, markup, attributes):
    chosen = (
        "<h2>One</h2><aside>Two</aside><p><a href='/b'>Three</a></p><p class='skip'>Not this</p>"
        "<p><span class='skip'>Fo</span>ur</p>"
    )
    view = view_of(
        f"<div class='long'>{marked_up(TEN)}</div><div class='chosen' {markup}>{chosen}</div>",
        attributes=f"{attributes} data-ignore='.skip'",
    )
    assert (view["kind"], view["hashes"]) == ("article", hashes_of(["One", "Two", "Three", "Four"]))


def test_invalid_selectors_fall_back_on_detection(view_of):
    attributes = " ".join(f"data-{part}='>>['" for part in ("article", "body", "ignore", "teaser"))
    assert view_of(pages.story(markup=False), attributes=attributes)["hashes"] == hashes_of(TEN)
