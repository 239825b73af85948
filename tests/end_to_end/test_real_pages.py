"""Real publishers' pages, with nothing added but the script tag."""

from collections import Counter

from app.articles.document import normalise
from app.base.database import one, transaction
from tests.end_to_end.figures import engagement
from tests.processes import wait_for
from tests.tracker.real_pages import GOOD_F1, load_pages, publish, texts_seen, word_f1


def first_beacon(page, url):
    def is_of_this_page(request):
        return request.method == "POST" and request.post_data_json["url"] == url

    with page.expect_request(is_of_this_page) as sent:
        page.goto(url)
    return sent.value.post_data_json


def has_ended(figures):
    return figures["views"] or figures["paywalled_views"]


def nothing_is_left_to_fetch():
    with transaction() as conn:
        query = "SELECT count(*) FROM article_fetches WHERE fetched_at IS NULL AND error IS NULL"
        return not one(conn, query).count


def test_each_yields_a_view_of_its_body_with_the_text_filled_in(
    service, new_reader, news, real_data
):
    reader = new_reader(fake_clock=False)
    pages = {publish(news, page["html"], service.origin): page for page in load_pages(real_data)}
    beacons = {url: first_beacon(reader.page, url) for url in pages}
    reader.leave()
    assert [pages[url]["url"] for url in pages if beacons[url]["kind"] == "page"] == []
    for url in pages:
        engagement(service, url, until=has_ended)
    wait_for(nothing_is_left_to_fetch, 120)

    missed, seen, filled = [], 0, 0
    for url, page in pages.items():
        figures = engagement(service, url, until=has_ended)
        assert (figures["views"], figures["paywalled_views"]) == (1, 0), page["url"]
        texts = texts_seen(beacons[url], page["html"])
        if word_f1(" ".join(texts), page["body_text"]) <= GOOD_F1:
            missed.append(page["url"])
        served = Counter(normalise(each["text"]) for each in figures["paragraphs"] if each["text"])
        seen += len(texts)
        filled += (Counter(map(normalise, texts)) & served).total()
    assert len(missed) <= 0.1 * len(pages), missed
    assert filled >= 0.95 * seen
