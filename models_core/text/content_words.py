"""Tells the words that say what a text is about from those that hold it together."""

import numpy as np
import stopwordsiso
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from models_core.text.vocabulary import Vocabulary, document_frequencies
from models_core.text.words import tokenize

MOST_LANGUAGES = 3
# A list that accounts for less of the corpus is that of another language.
LANGUAGE_SHARE = 0.03
# One frequent word that another language happens to list proves nothing.
MOST_PER_WORD = 0.008
# The published lists also hold rare words that mean something in news, such as "fire" and "bill".
STOP_WORD_SPREAD = 0.08


def is_content_word(vocabulary: Vocabulary, counts: csr_array) -> NDArray[np.bool_]:
    """For each column: no number, lone letter or stop word of the corpus's languages."""
    totals = np.asarray(counts.sum(axis=0), float)
    unexplained = np.minimum(totals / max(totals.sum(), 1), MOST_PER_WORD)
    lists = [_stop_columns(vocabulary, language) for language in sorted(stopwordsiso.langs())]
    listed = np.zeros(len(vocabulary), bool)
    for _ in range(MOST_LANGUAGES):
        best = max(lists, key=lambda columns: unexplained[columns].sum())
        if unexplained[best].sum() < LANGUAGE_SHARE:
            break
        listed[best] = True
        unexplained[best] = 0
    widespread = document_frequencies(counts) >= STOP_WORD_SPREAD * counts.shape[0]
    wordlike = np.array([len(word) > 1 and not word.isnumeric() for word in vocabulary.words], bool)
    return wordlike & ~(listed & widespread)


def _stop_columns(vocabulary: Vocabulary, language: str) -> NDArray[np.int32]:
    words = stopwordsiso.stopwords(language)
    if language == "en":
        # That list also holds frequent ones, such as "state" and "world".
        contractions = tokenize(" ".join(word for word in words if "'" in word))
        words = {*ENGLISH_STOP_WORDS, *contractions, "said", "says", "does", "just", "like"}
    # Only scripts with optional marks spell a listed word differently from its token.
    return vocabulary.count(tokenize(" ".join(words)) if language in ("ar", "fa") else words)[0]
