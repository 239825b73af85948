from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.links.free_text import FreeText
from models_core.links.codes import BREAK, encode


def mentions(sent, phrase, is_html=True):
    free, wanted = FreeText(sent, is_html=is_html), encode([phrase])[:-1].tolist()
    codes = free.codes.tolist()
    starts = [at for at in range(len(codes)) if codes[at : at + len(wanted)] == wanted]
    return [sent[slice(*free.locate(at, at + len(wanted)))] for at in starts]


@pytest.mark.parametrize(
    ("sent", "phrase", "expected"),
    [
        ("<p>😀 Fish &amp; chips in\r\n  Hull.</p>", "chips in hull", "chips in\r\n  Hull"),
        ("<p>(Caf&eacute;&nbsp;Ren&#233;'s)</p>", "café rené", "Caf&eacute;&nbsp;Ren&#233;"),
        ("İzmir's ﬁrst Cafe\u0301, open", "first café", "ﬁrst Cafe\u0301"),
        ("<p>\0In St. Louis</p>", "st louis", "St. Louis"),
        ("<p>我们明天去北京看长城。</p>", "北京", "北京"),
        ("<p>नई दिल्ली में बारिश</p>", "दिल्ली", "दिल्ली"),
        ("<![if old]>1 < 2 at AT&T", "at&t", "AT&T"),
    ],
)
def test_words_are_found_as_they_were_sent(sent, phrase, expected):
    assert mentions(sent, phrase) == [expected]


@pytest.mark.parametrize(
    "closed",
    [
        '<a href="/x">to <b>new york</b></a>',
        '<img alt="a > new york">',
        "<!-- new york -->",
        "<script>'<p>' + new york</script>",
        "<h2>New York</h2>",
        "<b>New</b> York",
        "It is all new. York is not",
        "https://maps.example/new-york",
        "[New York](/city)",
    ],
)
def test_no_link_goes_into_markup_or_across_sentences(closed):
    assert mentions(f"<p>{closed}</p><p>NEW YORK</p>", "new york") == ["NEW YORK"]


def test_plain_text_has_no_entities_and_no_link_spans_lines():
    assert mentions("new\nyork &amp; New York", "new york", is_html=False) == ["New York"]
    assert mentions("&amp;", "amp", is_html=False) == ["amp"]


PIECES = ["<p>", "</a>", "<a href='x'>", "<", ">", "&", "&amp;", "&#101;", "<!--", "-->", "\n", " "]
PIECES += [
    "word",
    "É",
    "e\u0301",
    "½",
    "ß",
    "İ",
    "北京",
    "。",
    ". ",
    "\u00ad",
    "\0",
    "😀",
    "-",
    "&nbsp",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_whatever_is_located_is_that_very_word(sent, is_html):
    free, reached = FreeText(sent, is_html=is_html), 0
    for at, code in enumerate(free.codes.tolist()):
        if code != BREAK and (span := free.locate(at, at + 1)):
            text = sent[slice(*span)]
            assert encode([unescape(text) if is_html else text]).tolist() == [code, BREAK]
            assert span[0] >= reached
            reached = span[1]
