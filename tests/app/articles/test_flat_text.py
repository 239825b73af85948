from hypothesis import given
from hypothesis import strategies as st

from app.articles.alignment import Outline
from app.articles.document import make_block
from app.articles.flat_text import cut_as_seen

PARAGRAPH = st.lists(st.sampled_from(["ab", "c", "风", " ", ".", "。", '"', "—"]), max_size=6)


@given(st.lists(PARAGRAPH.map("".join), max_size=6), st.randoms())
def test_cutting_loses_nothing_and_leaves_no_empty_paragraph(paragraphs, chance):
    text = " ".join(" ".join([*paragraphs, "end"]).split())
    seen = [make_block(paragraph) for paragraph in paragraphs if chance.random() < 0.7]
    blocks = cut_as_seen(text, Outline([b.hash for b in seen], [b.letters for b in seen]))
    assert "".join(block.text for block in blocks).replace(" ", "") == text.replace(" ", "")
    assert all(block.letters for block in blocks)
