"""No real front pages are at hand, so these are real pages whose article has become a list."""

import itertools
import re
from urllib.parse import urlsplit

import lxml.html

from tests.tracker.real_pages import load_pages, visit
from tests.tracker.teaser_pages import SHAPES, teasers


def as_section_page(page, shape):
    """Menus, sidebars, footers, dialogs and even the article's meta tags stay as they were."""
    tree = lxml.html.document_fromstring(
        page["html"].encode(), lxml.html.HTMLParser(encoding="utf-8")
    )
    truth = "".join(page["body_text"].split())
    own = [
        element
        for element in tree.body.iter("p", "li", "h2", "h3", "blockquote", "div", "td")
        if element.find(".//h1") is None
        and len(text := "".join(element.text_content().split())) > 20
        and text[:40] in truth
    ]
    paragraphs = [element for element in own if element.tag == "p"]
    if len(paragraphs) < 3:
        return None
    for title in [*tree.iter("h1", "title")]:
        title.clear(keep_tail=True)
        title.text = "Politics"
    # A teaser that led to the list's own URL would be its headline.
    own[0].addprevious(lxml.html.fragment_fromstring(teasers(range(100, 112), shape), "div"))
    for element in own:
        element.drop_tree()
    return lxml.html.tostring(tree, encoding="unicode", doctype="<!doctype html>")


def as_on_its_own_host(page):
    """Its links to its publisher become links within the test's site, as they are in real use."""
    host = re.escape(urlsplit(page["url"]).hostname.removeprefix("www."))
    return re.sub(rf'href="(https?:)?//(www\.)?{host}', 'href="', page["html"])


def test_a_brief_story_among_its_sites_links_is_an_article(real_data, new_reader, news):
    reader = new_reader(fake_clock=False)
    briefest = sorted(load_pages(real_data), key=lambda page: len(page["body_text"]))[:12]
    kinds = {
        page["url"]: visit(reader, news, as_on_its_own_host(page))["kind"] for page in briefest
    }
    assert [url for url, kind in kinds.items() if kind == "page"] == []


def test_a_list_in_a_real_publishers_template_is_no_article(real_data, new_reader, news):
    reader = new_reader(fake_clock=False)
    pages = zip(load_pages(real_data)[::2], itertools.cycle(SHAPES.values()))
    lists = {page["url"]: html for page, shape in pages if (html := as_section_page(page, shape))}
    mistaken = [url for url, html in lists.items() if visit(reader, news, html)["kind"] != "page"]
    assert len(lists) > 45
    assert len(mistaken) <= 0.1 * len(lists), mistaken
