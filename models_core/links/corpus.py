"""Reads a site's pages once, for every model that is fitted on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils.extmath import randomized_svd

from models_core.links.codes import BREAK, Codes, codes_of
from models_core.links.pages import Page
from models_core.links.profiles import DIMENSIONS, Lexicon, Profiles
from models_core.links.texts import Text, read
from models_core.text.content_words import is_content_word
from models_core.text.vocabulary import count_words
from models_core.text.words import tokenize

MOST_WORDS = 40_000
PAGES_FOR_STOP_WORDS = 300


@dataclass(frozen=True)
class Corpus:
    texts: list[Text]
    lexicon: Lexicon
    profiles: Profiles


def read_corpus(pages: Iterable[Page]) -> Corpus:
    """The pages come in the order of their keys, and are not kept."""
    texts = []
    samples: list[str] = []
    for page in pages:
        texts.append(read(page))
        if len(samples) < PAGES_FOR_STOP_WORDS and page.paragraphs:
            samples.append(" ".join(page.paragraphs))
    lexicon = _content_words(texts, _stop_codes(samples))
    profiles = lexicon.profiles(texts)
    _, _, directions = randomized_svd(
        lexicon.matrix(profiles, "weights"), DIMENSIONS, n_iter=3, random_state=0
    )
    projection = np.pad(directions.T, ((0, 0), (0, DIMENSIONS - len(directions))))
    lexicon = replace(lexicon, projection=projection.astype(np.float16))
    profiles["vector"] = lexicon.vectors(profiles)
    return Corpus(texts, lexicon, profiles)


def _stop_codes(samples: Sequence[str]) -> Codes:
    vocabulary, counts = count_words(map(tokenize, samples))
    codes = codes_of(vocabulary.words)[~is_content_word(vocabulary, counts)]
    return np.union1d(codes, np.array([BREAK], np.uint32))


def _content_words(texts: Sequence[Text], stop_codes: Codes) -> Lexicon:
    in_pages = np.concatenate([np.unique_counts(text.codes).values for text in texts])
    codes, spread = np.unique_counts(in_pages)
    spread[np.isin(codes, stop_codes)] = 0
    # At least one column, even where the pages share no word.
    size = np.clip(np.count_nonzero(spread > 1), 1, MOST_WORDS)
    kept = np.sort(np.argsort(-spread, kind="stable")[:size])
    rarity = np.log((len(texts) + 1) / (spread[kept] + 0.5))
    return Lexicon(
        codes[kept].astype(np.uint32), rarity, stop_codes, np.zeros((size, DIMENSIONS), np.float16)
    )
