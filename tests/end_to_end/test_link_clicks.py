"""From clicks in Chromium to the ranked links of an article."""

from tests.end_to_end.figures import engagement
from tests.tracker.pages import document, paragraph_text, story, tag

LINKS = {
    0: '<a id="top" href="/links/quay-report">the quay</a>',
    1: '<a id="tab" href="/links/wall-report">the wall</a>',
    9: '<a id="last" href="/links/storm-report">the storm</a>',
}


def test_clicks_by_keyboard_and_into_a_new_tab_count_against_the_views_that_saw_the_link(
    service, news, reader
):
    text = "".join(f"<p>{LINKS.get(i, '')} {paragraph_text(i)}</p>" for i in range(10))
    page = document(story(text=text), script=tag(origin=service.origin))
    url = news.add("/links/harbour-report", page)
    for name in ("quay", "wall", "storm"):
        news.add(f"/links/{name}-report", "Another page")
    service.put("/articles/linking", json={"url": url, "html": text}).raise_for_status()

    reader.open(url)
    reader.read((0, 12))
    reader.page.click("#tab", button="middle", force=True)
    reader.leave()
    reader.open(url)
    reader.read((0, 6), (2800, 6))
    with reader.page.expect_navigation():
        reader.page.press("#last", "Enter")
    engagement(service, url, until=lambda figures: figures["views"] == 2)

    links = service.get("/articles/linking/links").json()["links"]
    assert {link["text"]: (link["clicks"], link["seen"]) for link in links} == {
        "the quay": (0, 2),
        "the wall": (1, 2),
        "the storm": (1, 1),
    }
