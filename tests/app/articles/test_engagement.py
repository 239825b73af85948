"""`GET /articles/{id}/engagement` against the definitions in docs/measures.md."""

from urllib.parse import quote

import pytest
from pytest import approx

from app.articles.document import parse_draft
from tests.app.articles.newsroom import story
from tests.beacons import BOUNCE, DEEP, SHALLOW, beacon, count

TEXT = story(10)


def reading(stops=DEEP, paragraphs=TEXT, **fields):
    """A view of the article a1, whose page showed these paragraphs."""
    text = parse_draft(text="\n".join(paragraphs))
    view = beacon(stops, paragraph_count=len(paragraphs), hashes=text.hashes.hex(), id="a1")
    view["paragraphs"][2::3] = [block.letters for block in text.blocks]
    return view | fields


@pytest.fixture
def engagement(client):
    return lambda **query: client.get("/articles/a1/engagement", params=query).json()


def column(figures, name):
    return [paragraph[name] for paragraph in figures["paragraphs"]]


def test_without_views_every_figure_is_null(room, engagement):
    room.put("a1", text="\n".join(TEXT))
    for figures in (engagement(), engagement(device="mobile")):
        assert (figures["views"], figures["reading_now"], figures["finish_rate"]) == (0, 0, None)
        assert figures["levels"]["deep"] == {"views": 0, "share": None, "interval": None}
        for name in ("dwell_seconds", "read_share", "reading_ratio", "region_seconds"):
            assert set(figures[name].values()) == {None}
        assert column(figures, "text") == TEXT
        assert {*column(figures, "seconds"), *column(figures, "reached")} == {None}


def test_figures_are_means_over_ended_views(site, engagement):
    commented = reading([(0, 6), (600, 6), (1200, 6), (3300, 3)], interactions=1)
    to_the_end = reading([(y, 7) for y in range(200, 3200, 600)])
    count(site, reading(BOUNCE), reading(SHALLOW), reading(DEEP), commented, to_the_end)
    count(site, reading(end=0))
    for figures in (engagement(), engagement(device="desktop")):
        assert (figures["views"], figures["reading_now"]) == (5, 1)
        assert [level["share"] for level in figures["levels"].values()] == [0.2, 0.2, 0.4, 0.2]
        assert figures["dwell_seconds"] == approx({"mean": 18.8, "median": 20})
        assert figures["read_share"]["mean"] == approx((10 + 16 + 16 + 30) / 150, abs=1e-3)
        assert figures["reading_ratio"]["mean"] == approx((4 + 10 + 22 + 16 + 30) / 150, abs=1e-3)
        assert figures["finish_rate"] == approx(0.2)
        assert figures["region_seconds"] == approx({"header": 4.6, "body": 18.2, "comments": 0.6})
        assert column(figures, "text") == [None] * 10
        assert column(figures, "seconds")[::9] == approx([6, 1.4])
        assert column(figures, "reached")[::9] == [1, 0.2]
        assert column(figures, "read")[::9] == [0.8, 0.2]


@pytest.mark.parametrize("between", ["\n\n", "\n", " ", ""])
def test_a_cms_text_meets_the_trackers_paragraphs_however_they_are_parted(
    room, site, engagement, between
):
    shown = [f'"{TEXT[0]}"', "风暴来了。", *TEXT[2:]]
    sent = [*shown[:5], "A caption that readers were not shown.", *shown[5:]]
    room.put("a1", text=between.join(sent))
    count(site, reading(SHALLOW, shown))
    figures = engagement()
    assert column(figures, "text") == sent
    assert column(figures, "views") == [1] * 5 + [0] + [1] * 5


def test_paywalled_views_are_apart_unless_asked_for(room, site, engagement):
    room.put("a1", text="\n".join(TEXT))
    count(site, reading(SHALLOW), reading(paragraphs=TEXT[:2]), reading(paywall=1))
    figures, with_them = engagement(), engagement(include_paywalled="true")
    assert (figures["views"], figures["paywalled_views"], figures["read_rate"]) == (1, 2, 0)
    assert (with_them["views"], column(with_them, "views")[:3]) == (3, [3, 3, 2])


def test_paragraphs_keep_their_figures_through_an_edit_and_a_merge(
    room, site, engagement, run_jobs
):
    room.put("a1", text="\n".join(TEXT))
    count(site, reading(SHALLOW))
    seconds = column(engagement(), "seconds")
    edited = ["A new opening.", TEXT[0].replace(" ", "s ", 1), *TEXT[1:]]
    assert room.put("a1", text="\n".join(edited))["revision"] == 2
    assert column(engagement(), "seconds") == [None, *seconds]

    count(site, reading(SHALLOW, id="copy", url="https://news.example/copy"))
    room.client.post("/articles/a1/merge", json={"duplicate": "copy"}).raise_for_status()
    at_once = engagement()
    assert (at_once["views"], column(at_once, "views")) == (2, [0] + [2] * 10)
    run_jobs()
    assert engagement() == at_once


def test_any_id_can_stand_in_the_path(site, client):
    names = ["2026/05/storm", "a b", "风暴", "50%", "a?b#c", "a/engagement", "https://x.example/1"]
    count(site, *(beacon(id=name, path=f"/{number}") for number, name in enumerate(names)))
    for name in names:
        for path in {quote(name, safe=""), quote(name)}:
            figures = client.get(f"/articles/{path}/engagement").json()
            assert (figures["article"]["id"], figures["views"]) == (name, 1)
    assert client.get("/articles/absent/engagement").status_code == 404
