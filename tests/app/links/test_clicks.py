"""Clicks and sightings, from beacons and from imported logs, before any model is trained."""

import re

import pytest

from app.accounts.sites import add_site
from app.articles.document import parse_draft
from app.articles.identity import find_references
from app.articles.merging import merge_articles
from app.base.database import one, transaction
from app.operations.readers import erase_reader
from app.operations.site_deletion import delete_site
from tests.beacons import beacon, count

LINKS = {
    0: '<a href="/a2">the second story</a>',
    1: '<a href="https://other.example/report">a report</a>',
    8: '<a href="/unknown-story"><img src="chart.png"></a>',
    9: '<a href="/a3?utm_source=body">the third story</a>',
}
HTML = "".join(f"<p>Paragraph {i} of the story {LINKS.get(i, '')}</p>" for i in range(10))
TOP, WHOLE = [(0, 12)], [(y, 6) for y in range(0, 3000, 600)]


@pytest.fixture(autouse=True)
def articles(client):
    for name, content in {"a1": {"html": HTML}, "a2": {}, "a3": {}}.items():
        url = f"https://news.example/{name}"
        client.put(
            f"/articles/{name}", json={"url": url, "title": name} | content
        ).raise_for_status()


def view(stops, *paths, **fields):
    clicks = [f"https://news.example{path}" if path[0] == "/" else path for path in paths]
    return beacon(stops, clicks=clicks, hashes=parse_draft(html=HTML).hashes.hex(), **fields)


def by_target(links, field):
    return {link["target"] or link["url"]: link[field] for link in links if link[field]}


def test_a_new_article_lists_every_link_with_the_first_ahead(links):
    found = links()
    assert [(link["target"], link["url"], link["text"]) for link in found] == [
        ("a2", "https://news.example/a2", "the second story"),
        (None, "https://other.example/report", "a report"),
        (None, "https://news.example/unknown-story", ""),
        ("a3", "https://news.example/a3?utm_source=body", "the third story"),
    ]
    assert {(link["clicks"], link["seen"], link["click_rate"]) for link in found} == {
        (0, None, None)
    }
    assert sum(link["score"] for link in found) == pytest.approx(1)
    assert links("a2") == []


def test_a_link_that_few_see_and_most_of_them_click_comes_first(site, links):
    count(site, *(view(TOP, *["/a2"][: n < 15]) for n in range(90)))
    count(site, *(view(WHOLE, *["/a3"][: n < 8]) for n in range(10)))
    first, second, *rest = links()
    assert (first["target"], first["clicks"], first["seen"]) == ("a3", 8, 10)
    assert (second["target"], second["clicks"], second["seen"]) == ("a2", 15, 100)
    assert (first["click_rate"], second["click_rate"]) == (0.8, 0.15)
    assert [link["move_up"] for link in (first, second, *rest)] == [True, False, False, False]


def test_resumed_repeated_and_recomputed_views_count_once(site, links, command):
    first = view(TOP, "/a2")
    count(site, first)
    resumed = view(WHOLE, "/a2", "https://other.example/report", view=first["view"], seq=2)
    count(site, resumed, first, resumed)
    command("site", "set", site.domain, "--bounce-seconds", "20")
    command("recompute", "--site", site.domain)
    assert by_target(links(), "clicks") == {"a2": 1, "https://other.example/report": 1}
    assert {link["seen"] for link in links()} == {1}


def test_an_erased_reader_leaves_no_row(site, conn):
    count(site, view(TOP, "/a2", reader="ann"), country="IS")
    assert one(conn, "SELECT country, clicks FROM link_clicks") == ("IS", 1)
    with transaction() as erasing:
        erase_reader(erasing, site, "ann")
    assert one(conn, "SELECT count(*) FROM link_clicks").count == 0


def test_a_deleted_site_takes_its_clicks(site, conn, upload):
    count(site, view(TOP, "/a2"))
    upload("source,target\na1,a2\n")
    both = "SELECT (SELECT count(*) FROM link_clicks), (SELECT count(*) FROM link_click_log) AS log"
    assert one(conn, both) == (2, 1)
    with transaction() as deleting:
        delete_site(deleting, site)
    assert one(conn, both) == (0, 0)


def test_without_its_markup_an_article_lists_the_links_that_were_clicked(site, links):
    count(
        site, view(TOP, "/a3", "https://other.example/x", path="/a2"), view(TOP, "/a3", path="/a2")
    )
    assert [
        (link["target"], link["url"], link["text"], link["clicks"]) for link in links("a2")
    ] == [
        ("a3", "https://news.example/a3", None, 2),
        (None, "https://other.example/x", None, 1),
    ]


def test_two_links_to_one_page_are_seen_as_soon_as_either_is(client, site, links):
    client.put("/articles/a1", json={"html": HTML.replace("/a3?", "/a2?")})
    count(site, view(TOP, "/a2"))
    twins = [link for link in links() if link["target"] == "a2"]
    assert [(link["paragraph"], link["clicks"], link["seen"]) for link in twins] == [
        (0, 1, 1),
        (9, 1, 1),
    ]


def test_a_link_counts_only_the_views_that_had_it_where_it_stood(client, site, links):
    def edit(html):
        client.put("/articles/a1", json={"html": html}).raise_for_status()
        return {link["url"][-2:]: (link["seen"], link["move_up"]) for link in links()}

    count(site, *(view(TOP) for _ in range(25)), *(view(WHOLE, "/a3") for _ in range(5)))
    added = HTML.replace("Paragraph 0", '<a href="/a4">Paragraph</a> 0')
    assert edit(added) == {
        **{"a4": (0, False), "a2": (30, False), "rt": (30, False)},
        **{"ry": (5, False), "dy": (5, True)},
    }
    moved = added.replace(LINKS[9], "the third story").replace(
        "Paragraph 1", '<a href="/a3">Paragraph</a> 1'
    )
    assert edit(moved)["a3"] == (5, False)
    count(site, view(TOP, "/a4"), view(TOP))
    assert by_target(links(), "click_rate") == {"https://news.example/a4": 0.5, "a3": 5 / 7}
    assert edit(re.sub("</?a[^>]*>", "", moved)) == {}


def test_markup_that_is_learnt_late_loses_no_views(client, site, links):
    count(site, view(TOP, "/a3", path="/a2"))
    client.put("/articles/a2", json={"text": "\n".join(parse_draft(html=HTML).paragraphs)})
    client.put("/articles/a2", json={"html": HTML})
    assert by_target(links("a2"), "seen")["https://other.example/report"] == 1


def test_a_later_row_replaces_the_earlier_whatever_names_its_articles(upload, links):
    first = "source,target,clicks\na1,a2,9\na1,a2,5\na1,a3,2\na1,https://other.example/report,4\n"
    upload(first)
    upload(first)
    assert by_target(links(), "clicks") == {"a2": 5, "a3": 2, "https://other.example/report": 4}
    upload("source,target,clicks\n/a1,https://www.news.example/a2/,7\na1,a3,0\n")
    assert by_target(links(), "clicks") == {"a2": 7, "https://other.example/report": 4}


def test_rows_without_a_count_are_single_clicks_and_add_to_tracked_ones(site, upload, links):
    log = "source,target,time,country\n" + 2 * "a1,a2,2026-05-01 10:00,gb\n"
    upload(log + "a1,a2,2026-05-01 10:00,(not set)\n")
    upload(log + "a1,a2,2026-05-02 10:00,GB\n")
    count(site, view(TOP, "/a2"), view(TOP))
    best = links()[0]
    assert (best["target"], best["clicks"], best["seen"], best["click_rate"]) == ("a2", 5, 2, 0.5)


def test_unknown_articles_are_created_but_not_other_sites_pages(client, upload):
    upload("source,target\nnew1,new2\nnew1,https://other.example/report\n")
    upload("source,target\nnew1,mailto:a@b.example\nnew1,javascript:void(0)\nnew1,#top\n")
    listed = {article["id"] for article in client.get("/articles").json()["articles"]}
    assert listed == {"a1", "a2", "a3", "new1", "new2"}


def test_a_bad_row_is_named_and_nothing_is_imported(client, links):
    reply = client.post(
        "/imports/link-clicks", content="source,target,country\na1,a2,GB\na1,a3,Wales"
    )
    assert reply.status_code == 422
    assert "Row 3, column country: 'Wales' should be two letters" in reply.json()["detail"]
    assert by_target(links(), "clicks") == {}


def test_merged_articles_pool_their_clicks(site, upload, links, run_jobs):
    log = "source,target,clicks\na1,a2,5\n/old-address,a2,3\na1,old3,2\n"
    upload(log)
    count(site, view(TOP, "/a2", path="/old-address"))
    with transaction() as conn:
        keys = find_references(conn, site, ["a1", "a3", "/old-address", "old3"])
        merge_articles(conn, site, keys["a1"], keys["/old-address"])
        merge_articles(conn, site, keys["a3"], keys["old3"])
    assert by_target(links(), "clicks") == {"a2": 9, "a3": 2}
    run_jobs()
    upload(log)
    assert by_target(links(), "clicks") == {"a2": 9, "a3": 2}


def test_any_time_and_country_may_be_asked_for(links):
    assert links(time="0001-01-01T00:00:00+14:00", country="zz") == links()


def test_another_site_sees_nothing(client_as):
    with transaction() as conn:
        site = add_site(conn, "other.example")
    other = client_as(site, "viewer")
    assert other.get("/articles/a1/links").status_code == 404
    draft = other.post("/predict/links", json={"html": '<p>a2 <a href="/a3">a3</a></p>'}).json()
    assert (draft["links"][0]["target"], draft["suggestions"]) == (None, [])


def test_before_training_whole_titles_are_suggested_the_longest_first(client):
    for name, title in {"york": "York", "new": "New York", "own": "Storm"}.items():
        client.put(f"/articles/{name}", json={"title": title})
    text = "A storm hit York. Then it reached New York."
    reply = client.post("/predict/links", json={"title": "Storm", "text": text}).json()
    assert reply["model"] is None
    found = [(row["target"], row["start"], row["end"]) for row in reply["suggestions"]]
    assert found == [("new", 34, 42), ("york", 12, 16)]


def test_an_empty_draft_and_too_few_clicks_are_explained(client, site, upload, command):
    assert "no words" in client.post("/predict/links", json={"html": "<p></p>"}).json()["detail"]
    upload("source,target\na1,a2\n")
    with pytest.raises(SystemExit, match=r"takes 20 articles .* there are 1\."):
        command("train", "links", "--site", site.domain)
