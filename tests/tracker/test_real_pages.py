from tests.tracker.real_pages import GOOD_F1, load_pages, text_seen, visit, word_f1


def test_the_body_of_real_pages_is_found_unaided(real_data, new_reader, news):
    reader = new_reader(fake_clock=False)
    pages = load_pages(real_data)
    missed, mistaken = [], []
    for page in pages:
        beacon = visit(reader, news, page["html"])
        if word_f1(text_seen(beacon, page["html"]), page["body_text"]) <= GOOD_F1:
            missed.append(page["url"])
        if beacon["kind"] != "article":
            mistaken.append(page["url"])
    assert len(news.views()) == len(pages)
    assert len(missed) <= 0.05 * len(pages), missed
    assert len(mistaken) <= 0.02 * len(pages), mistaken
