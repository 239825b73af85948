"""Real publishers' pages, with nothing added but the script tag."""

from app.base.database import one, transaction
from tests.end_to_end.figures import engagement
from tests.processes import wait_for
from tests.tracker.real_pages import GOOD_F1, load_pages, publish, word_f1


def nothing_is_left_to_fetch():
    with transaction() as conn:
        query = "SELECT count(*) FROM article_fetches WHERE fetched_at IS NULL AND error IS NULL"
        return not one(conn, query).count


def test_each_yields_a_view_of_its_body_with_the_text_filled_in(
    service, new_reader, news, real_data
):
    reader = new_reader(fake_clock=False)
    pages = {publish(news, page["html"], service.origin): page for page in load_pages(real_data)}
    for url in pages:
        with reader.page.expect_response("**/collect"):
            reader.page.goto(url)
    reader.leave()
    for url in pages:
        engagement(service, url)
    wait_for(nothing_is_left_to_fetch, 120)

    texts, missed = [], []
    for url, page in pages.items():
        figures = engagement(service, url)
        assert figures["views"] == 1
        found = [paragraph["text"] for paragraph in figures["paragraphs"]]
        texts += found
        if word_f1(" ".join(filter(None, found)), page["body_text"]) <= GOOD_F1:
            missed.append(page["url"])
    assert len(missed) <= 0.05 * len(pages), missed
    assert texts.count(None) <= 0.05 * len(texts)
