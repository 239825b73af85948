import pytest

from tests.tracker import pages
from tests.tracker.extras import open_with_extra
from tests.tracker.teaser_pages import SHAPES, front_page, teasers

STAY = "addEventListener('click', event => event.preventDefault())"


def open_list(reader, news, content, attributes=""):
    html = pages.document(content, script=pages.tag(attributes))
    open_with_extra(reader, news.add("/", html), "teasers")


def reported(reader, news):
    """Each teaser's position, whole seconds and click, by URL."""
    reader.hide()
    rows = news.ended()[0].get("teasers", [])
    return {url: (position, round(ms / 1000), clicked) for url, position, ms, clicked in rows}


@pytest.mark.parametrize("shape", SHAPES)
def test_time_counts_while_half_of_a_teaser_is_on_screen(reader, news, shape):
    open_list(reader, news, front_page(teasers(range(1, 11), SHAPES[shape])))
    reader.read((0, 4), (280, 3))
    assert reported(reader, news) == {
        "/story/1": (1, 4, 0),
        "/story/2": (2, 7, 0),
        "/story/3": (3, 7, 0),
        "/story/4": (4, 3, 0),
    }


def test_a_hidden_page_earns_teasers_nothing(reader, news):
    open_list(reader, news, front_page(teasers(range(1, 11))))
    reader.wait(2)
    reader.hide()
    reader.wait(30)
    assert reported(reader, news)["/story/1"] == (1, 2, 0)


def test_clicks_of_every_kind_and_no_link_is_changed(reader, news):
    open_list(reader, news, front_page(teasers(range(1, 11))))
    before = reader.page.inner_html("main")
    reader.run(f"{STAY}; addEventListener('auxclick', event => event.preventDefault())")
    link = lambda n: reader.page.locator(f"a[href='/story/{n}']")  # noqa: E731
    link(1).click()
    link(2).click(button="middle")
    link(3).click(modifiers=["Control"])
    link(4).press("Enter")
    link(5).click(button="right")
    reader.page.locator("a[href='/author/ann']").nth(5).click()
    clicked = {url for url, (_, _, click) in reported(reader, news).items() if click}
    assert clicked == {f"/story/{n}" for n in (1, 2, 3, 4)}
    assert reader.page.inner_html("main") == before


def test_a_click_that_leaves_the_page_arrives_though_it_does_not_bubble(reader, news):
    open_list(reader, news, front_page(teasers(range(1, 11))))
    news.add("/story/2", "<p>The story")
    reader.run("document.body.addEventListener('click', event => event.stopPropagation(), true)")
    reader.page.click("a[href='/story/2']")
    url, position, _, clicked = news.ended()[0]["teasers"][0]
    assert (url, position, clicked) == ("/story/2", 2, 1)


@pytest.mark.parametrize(("markup", "attributes"), [("data-rg-teaser", ""), ("", "data-teaser=.b")])
def test_markup_decides_what_is_a_teaser(reader, news, markup, attributes):
    named = f"<div class='item b' {markup}><a href='/b?p=1#top'>B</a></div>"
    open_list(reader, news, front_page(teasers([1]) + named + teasers(range(2, 6))), attributes)
    reader.wait(2)
    assert reported(reader, news) == {"/b?p=1": (1, 2, 0)}


def test_teasers_that_arrive_late(reader, news):
    open_list(reader, news, front_page(teasers(range(1, 5))))
    late = teasers(range(5, 9))
    reader.run(f"document.querySelector('main').insertAdjacentHTML('beforeend', `{late}`)")
    reader.wait(1)
    reader.read((800, 3))
    assert reported(reader, news)["/story/6"] == (6, 3, 0)


def test_related_stories_are_teasers_and_links_in_the_text_are_not(reader, news):
    link = "<p>As <a href='/story/9'>we reported at length last week</a>, the wall is old.</p>"
    story = pages.story(markup=False, text=pages.paragraphs(range(3)) + link)
    open_list(reader, news, front_page(f"{story}<aside>{teasers(range(1, 4))}</aside>"))
    reader.read((1000, 2), (2400, 2))
    assert reported(reader, news) == {f"/story/{n}": (n, 2, 0) for n in (1, 2, 3)}


def test_an_article_without_teasers_loads_no_code_for_them(reader, news):
    reader.open(news.add("/a", pages.document()))
    reader.wait(5)
    assert reported(reader, news) == {}
    assert "/rg-teasers.js" not in news.requests


def test_a_huge_list_fits_the_beacon_and_keeps_its_click(reader, news):
    shape = f"<div data-rg-teaser style='height:1px'><a href='{{url}}/{'é' * 40}'>Go</a></div>"
    open_list(reader, news, teasers(range(1, 501), shape))
    reader.wait(2)
    reader.run(f"{STAY}; document.links[449].click()")
    reader.hide()
    rows = news.ended()[0]["teasers"]
    assert rows[0][1::2] == [450, 1]
    assert 20 < len(rows) <= 150
    assert max(map(len, news.attempts)) <= 16_000


def test_teasers_under_a_sticky_header_or_a_dialog_earn_nothing(reader, news):
    bar = f'<div style="{pages.FIXED}; top: 0; height: 150px"></div>'
    dialog = f'<div id=ask style="{pages.FIXED}; top: 0; bottom: 0"></div>'
    open_list(reader, news, front_page(teasers(range(1, 11))) + bar + dialog)
    reader.wait(9)
    reader.run("ask.remove()")
    reader.wait(4)
    assert reported(reader, news) == {"/story/2": (2, 4, 0), "/story/3": (3, 4, 0)}
