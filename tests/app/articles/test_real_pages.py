from collections import Counter

from app.articles.alignment import Outline
from app.articles.document import parse_draft
from app.articles.extraction import read_page, vetted
from app.articles.flat_text import cut_as_seen
from tests.tracker.real_pages import GOOD_F1, load_pages, word_f1


def test_real_pages_give_their_metadata_and_body(real_data):
    pages, found = load_pages(real_data), Counter()
    for page in pages:
        fetched = read_page(page["html"], page["url"])
        assert vetted(fetched, fetched.description.titles[-1], [], has_moved=False), page["url"]
        found.update(name for name, value in fetched.description.metadata if value)
        body = fetched.text.document(fetched.text.body)
        found["body"] += word_f1(" ".join(body.paragraphs), page["body_text"]) > GOOD_F1
    shares = {name: count / len(pages) for name, count in found.items()}
    least = {"title": 1, "published": 0.95, "body": 0.9, "authors": 0.85, "language": 0.8}
    assert all(shares[name] >= share for name, share in least.items()), shares


def test_real_texts_without_line_breaks_get_their_paragraphs_back(real_data):
    paragraphs = recovered = 0
    for page in load_pages(real_data):
        blocks = parse_draft(text=page["body_text"]).blocks
        seen = Outline([block.hash for block in blocks], [block.letters for block in blocks])
        cut = cut_as_seen(" ".join(page["body_text"].split()), seen)
        paragraphs += len(blocks)
        recovered += (Counter(seen.hashes) & Counter(block.hash for block in cut)).total()
    assert recovered >= 0.99 * paragraphs
