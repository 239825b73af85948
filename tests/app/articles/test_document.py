import json
import textwrap
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.articles.document import Link, Medium, normalise, parse_draft
from app.base.errors import BadInput
from tests.app.articles.newsroom import story

VECTORS = json.loads((Path(__file__).parents[2] / "vectors/paragraphs.json").read_bytes())


@pytest.mark.parametrize("vector", VECTORS, ids=range(len(VECTORS)))
def test_the_vectors_that_the_tracker_shares(vector):
    blocks = parse_draft(html=vector["html"]).blocks
    assert [{"letters": b.letters, "hash": f"{b.hash:08x}"} for b in blocks] == vector["blocks"]


@given(st.text())
def test_normalising_keeps_letters_and_digits(text):
    kept = (c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c)[0] in "LN")
    assert normalise(text) == "".join(kept)


def test_links_and_media_know_their_places():
    draft = parse_draft(
        html="""<img width=800 height=450><p>One</p><img width=16>
            <p> See\n <a href="../b"> the <b>report</b> </a>, <a href="#n1">1</a> or
            <a href="mailto:a@b.example">mail</a>.</p>
            <iframe src="https://player.example/1"></iframe><iframe src="/ad"></iframe>""",
        url="https://news.example/world/a",
    )
    assert draft.paragraphs == ["One", "See the report , 1 or mail."]
    assert draft.links == [Link("https://news.example/b", "the report", 1, 4)]
    assert draft.media == [Medium(False, 0, 800, 450), Medium(True, 2)]


PIECES = [
    "<p>",
    "</p>",
    "<a href=/x>",
    "</a>",
    "<br>",
    "<b>",
    "<div>",
    " ",
    "é",
    "ab",
    "\0",
    "<",
    "&",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_link_is_where_it_says(html):
    draft = parse_draft(html=html)
    for link in draft.links:
        assert link.text == link.text.strip()
        assert draft.paragraphs[link.paragraph][link.start :].startswith(link.text)


@pytest.mark.parametrize(
    "text", ["One two\nThree", "One two\r\n\r\nThree\r\n", "One\ntwo\n \n\n* * *\n\nThree"]
)
def test_plain_text_is_parted_by_blank_lines_or_else_by_lines(text):
    assert parse_draft(text=text).paragraphs == ["One two", "Three"]


def test_single_line_breaks_part_paragraphs_beside_blank_lines_unless_they_wrap():
    paragraphs = ["The harbour", "Wind " * 30 + "blew.", "Ferries stayed in.", "Schools closed."]
    mixed = "{}\n{}\n\n{}\n{}".format(*paragraphs)
    assert parse_draft(text=mixed).paragraphs == paragraphs
    assert parse_draft(text="Wind.\nRain.\n\nSnow.").paragraphs == ["Wind.", "Rain.", "Snow."]
    wrapped = "\r\n\r\n".join(textwrap.fill(text, 72) for text in story(8))
    assert parse_draft(text=wrapped).paragraphs == story(8)


@pytest.mark.parametrize(
    "html",
    [
        "One\r\n\r\n<b>Two</b>\n<h2>Three</h2>",
        "<p>One</p><html><body>Two</BODY></html><p>\n\nThree</p>",
    ],
    ids=["blank lines for p", "an embedded page"],
)
def test_html_as_a_cms_keeps_it(html):
    assert parse_draft(html=html).paragraphs == ["One", "Two", "Three"]


def test_a_link_without_text_counts_with_the_nearest_paragraph():
    draft = parse_draft(
        html="""<a href="/a"><img></a><p>One <a href="/b"><img> two</a></p>
            <p><a href="/c">→</a></p><a href="/share"><img width=16></a>
            <p>Three</p><a href="/d"><img></a>"""
    )
    assert draft.links == [
        Link("/a", "", 0, 0),
        Link("/b", "two", 0, 4),
        Link("/c", "", 1, 0),
        Link("/d", "", 1, 5),
    ]


def test_nesting_beyond_the_limit_is_refused_rather_than_cut():
    assert parse_draft(html="<div>" * 1000 + "Deep").paragraphs == ["Deep"]
    with pytest.raises(BadInput, match="nested"):
        parse_draft(html="<div>" * 5000 + "Deep")
