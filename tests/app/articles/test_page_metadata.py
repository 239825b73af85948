import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.articles.extraction import read_page
from app.articles.markup import parse_html
from app.articles.page_metadata import describe


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def tags(*pairs):
    return "".join(f"<meta name='{name}' content='{content}'>" for name, content in pairs)


TIME = "2026-05-01T09:30:00+02:00"
STORY = {
    "@type": ["NewsArticle"],
    "headline": "Wind &amp; rain",
    "author": [{"@id": "#ann"}, "Bo Chen"],
    "articleSection": ["World"],
    "keywords": ["sea", "wind"],
    "datePublished": TIME,
}
PARSELY = {"title": "Wind & rain", "authors": ["Ann Lee", "Bo Chen"], "section": "World"}
PAGES = {
    "JSON-LD": json_ld({"@graph": [{"@id": "#ann", "name": "Ann Lee"}, STORY]})
    + tags(("og:title", "Other")),
    "Open Graph": '<script type="application/ld+json">{broken</script>'
    + tags(
        ("og:title", "Wind &amp; rain"),
        ("article:author", "https://social.example/ann"),
        ("author", "By Ann Lee and Bo Chen"),
        ("article:section", "World"),
        ("article:tag", "sea"),
        ("article:tag", "wind"),
        ("article:published_time", TIME),
    ),
    "Parse.ly tags": tags(
        ("parsely-title", "Wind &amp; rain"),
        ("parsely-author", "Ann Lee"),
        ("parsely-author", "Bo Chen"),
        ("parsely-section", "World"),
        ("parsely-tags", "sea, wind"),
        ("parsely-pub-date", TIME),
    ),
    "Parse.ly page": tags(
        ("parsely-page", json.dumps(PARSELY | {"tags": ["sea", "wind"], "pub_date": TIME}))
    ),
    "markup": "<title>Wind &amp; rain | News</title>"
    + tags(("keywords", "sea,wind"), ("section", "World"), ("date", "01/05/2026"))
    + f"""<h1>News</h1><article><h1>Wind &amp; rain</h1><a rel=author>Ann Lee, Bo Chen</a>
        <time datetime="{TIME}">Friday</time></article>""",
}


@pytest.mark.parametrize("source", PAGES)
def test_each_source_gives_the_same(source):
    assert dict(describe(parse_html(f"<html lang=en-GB>{PAGES[source]}")).metadata) == {
        "url": None,
        "title": "Wind & rain",
        "authors": ["Ann Lee", "Bo Chen"],
        "section": "World",
        "tags": ["sea", "wind"],
        "published": datetime(2026, 5, 1, 7, 30, tzinfo=UTC),
        "language": "en",
    }


def test_a_time_of_day_is_preferred_to_a_bare_date():
    html = json_ld(STORY | {"datePublished": "2026-05-01"}) + tags(("article:published_time", TIME))
    assert describe(parse_html(html)).metadata.published == datetime.fromisoformat(TIME)


keys = st.sampled_from([*STORY, "@id", "@graph", "name", "inLanguage"])
values = st.recursive(
    st.none() | st.floats() | st.text() | st.sampled_from(["\0\ud800", "0001-01-01", "9" * 30]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
)


@given(st.dictionaries(keys, values))
def test_odd_json_ld_leaves_a_title(odd):
    html = "<title>Storm</title>" + json_ld({"@type": "Article"} | odd)
    assert describe(parse_html(html)).metadata.title


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ("Ann Lee, Bo Chen and Cy Dahl", ["Ann Lee", "Bo Chen", "Cy Dahl"]),
        ("Analysis by Ann Lee, Harbour Correspondent", ["Ann Lee"]),
        ("Ann Lee, Daily Tide Business", ["Ann Lee"]),
        ("Ann Lee | Tide Media for tide.example", ["Ann Lee"]),
        ("Lee, Ann", ["Lee, Ann"]),
        ("Associated Press", ["Associated Press"]),
    ],
)
def test_a_byline_gives_people_without_their_jobs(byline, authors):
    html = tags(("author", byline), ("og:site_name", "Daily Tide"))
    assert describe(parse_html(html)).metadata.authors == authors


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ("by Ann Lee<br>Monday, November 4, 2026", ["Ann Lee"]),
        ("By Ann Lee, November 4, 2026", ["Ann Lee"]),
        ("By Ann Lee Updated 4 May 2026", ["Ann Lee"]),
        ("Text: Ann Lee", ["Ann Lee"]),
        ("By Ann May and April Chen", ["Ann May", "April Chen"]),
    ],
)
def test_a_visible_byline_gives_people_without_its_date(byline, authors):
    html = f"<html><body><h1>Storm</h1><p class=byline>{byline}</p><p>No ferry left.</p>"
    assert read_page(html, "https://news.example/a").description.metadata.authors == authors


def test_an_impossible_date_costs_only_the_date():
    html = """<meta property="article:published_time" content="2026-05-01T09:30:00+25:00">
        <title>Storm</title><p>No ferry left.</p>"""
    metadata = read_page(html, "https://news.example/a").description.metadata
    assert (metadata.title, metadata.published) == ("Storm", None)
