import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.text.content_words import is_content_word
from models_core.text.vocabulary import Vocabulary, common_columns, count_words
from models_core.text.words import tokenize


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("L’été, à Zürich: 3 ﬁres!", "l été à zürich 3 fires"),
        ("Cafe\u0301 Bundes\u00adtag", "café bundestag"),
        ("भारत की राजधानी दिल्ली है।", "भारत की राजधानी दिल्ली है"),
        ("ذَهَبَ الوَلَدُ إلى المدرســة، اليوم", "ذهب الولد إلى المدرسة اليوم"),
        ("我们喜欢北京的iPhone商店。", "我们 喜欢 北京 的 iphone 商店"),
        ("a\0b \ud800 ☺️ --", "a b"),
    ],
)
def test_words_of_each_script(text, words):
    assert tokenize(text) == words.split()


@given(st.lists(st.text(), max_size=5))
def test_a_stored_vocabulary_counts_as_the_corpus_was_counted(texts):
    documents = [tokenize(text) for text in texts]
    vocabulary, counts = count_words(documents)
    stored = Vocabulary.from_bytes(vocabulary.to_bytes())
    assert stored.words == vocabulary.words
    assert np.array_equal(stored.counts(documents).toarray(), counts.toarray())
    assert counts.sum(axis=1).tolist() == [len(tokens) for tokens in documents]


def test_common_columns_leave_out_rare_and_ubiquitous_words():
    vocabulary, counts = count_words(map(tokenize, ["a b c", "a b d", "a d", "a d"]))
    assert vocabulary.subset(common_columns(counts, max_share=0.8)).words == ["b", "d"]
    assert vocabulary.subset(common_columns(counts, max_words=2)).words == ["a", "d"]


def test_stop_words_are_the_widespread_ones_of_the_corpus_language():
    texts = ["the minister and the war of 1914 in a world"] * 30 + ["the fire"]
    vocabulary, counts = count_words(map(tokenize, texts))
    content = vocabulary.subset(np.flatnonzero(is_content_word(vocabulary, counts)))
    assert content.words == ["minister", "war", "world", "fire"]  # German lists "war".
