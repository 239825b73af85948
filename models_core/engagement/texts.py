"""Articles as numbers: their word counts, length and media."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_core.engagement.draft import IN_HEADLINE, Draft, Medium
from models_core.engagement.targets import Floats, Rows
from models_core.text.vocabulary import Vocabulary, common_columns, count_words
from models_core.text.words import tokenize

MAX_WORDS = 50_000
MEDIA_FEATURES = 9


@dataclass(frozen=True)
class Texts:
    counts: csr_array
    """Of the words in title and text. The title's count again, marked with `IN_HEADLINE`."""
    text_words: Floats
    title_words: Floats
    media: Floats
    fingerprints: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.text_words)

    def __getitem__(self, rows: Rows) -> "Texts":
        return Texts(*(values[rows] for values in vars(self).values()))


def read_corpus(drafts: Iterable[Draft]) -> tuple[Vocabulary, Texts]:
    """The words that two or more articles share, sorted, and the articles. Reads `drafts` once."""
    facts: list[list[float]] = []
    vocabulary, counts = count_words(_tokens(drafts, facts))
    shared = sorted(common_columns(counts, max_words=MAX_WORDS), key=vocabulary.words.__getitem__)
    counts = counts[:, np.array(shared, np.intp)]
    counts.sort_indices()
    return vocabulary.subset(shared), _texts(counts, facts)


def read_texts(drafts: Iterable[Draft], vocabulary: Vocabulary) -> Texts:
    facts: list[list[float]] = []
    return _texts(vocabulary.counts(_tokens(drafts, facts)), facts)


def _tokens(drafts: Iterable[Draft], facts: list[list[float]]) -> Iterator[list[str]]:
    """Each draft's words. What else is known of it goes to `facts`."""
    for draft in drafts:
        text, title = tokenize(draft.text), tokenize(draft.title)
        fingerprint = zlib.crc32(" ".join(text).encode())
        facts.append([len(text), len(title), fingerprint, *_media_features(draft.media)])
        yield [*title, *text, *(IN_HEADLINE + word for word in title)]


def _texts(counts: csr_array, facts: list[list[float]]) -> Texts:
    table = np.array(facts, float).reshape(-1, 3 + MEDIA_FEATURES)
    return Texts(counts, table[:, 0], table[:, 1], table[:, 3:], table[:, 2].astype(np.int64))


def _media_features(media: tuple[Medium, ...] | None) -> list[float]:
    """The number of media; then for images and for videos: is there one, and the largest's box."""
    if media is None:
        return [np.nan] * MEDIA_FEATURES
    features = [np.log1p(len(media))]
    for is_video in (False, True):
        own = [medium for medium in media if medium.is_video == is_video]
        if largest := max(own, key=lambda medium: medium.width * medium.height, default=None):
            sides = [np.log(side) if side >= 1 else np.nan for side in largest[2:]]
            features += [1, *sides, largest.position]
        else:
            features += [0, np.nan, np.nan, np.nan]
    return features
