"""Turns texts into the groups of features that the regressions weigh."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models_core.engagement.targets import Floats, Rows
from models_core.engagement.texts import Texts
from models_core.topics.fitted import ProfileModel, TopicModel

LENGTH_KNOTS = np.log(np.geomspace(25, 12_800, 19))

Groups = dict[str, Floats]
"""By name, articles × features; NaN where unknown."""


class Features(NamedTuple):
    groups: Groups
    words: csr_array


@dataclass(frozen=True)
class Topics:
    """LDA and TUNE over the content words of a corpus."""

    columns: Rows
    lda: TopicModel | None
    """None if the corpus has no such words."""
    tunes: list[ProfileModel]
    """Each was fitted without a part of the articles. Their predictions are averaged."""

    def groups(self, texts: Texts) -> Groups:
        if self.lda is None:
            return {}
        counts = texts.counts[:, self.columns]
        groups = {"lda": self.lda.transform(counts)}
        if self.tunes:
            groups["tune"] = np.mean([t.profiles(t.transform(counts)) for t in self.tunes], axis=0)
        return groups


def plain_groups(texts: Texts) -> Groups:
    """The features that need no fitting."""
    length = np.log1p(texts.text_words)[:, None]
    return {
        "length": length,
        # The effect of length may bend at each of these knots.
        "curve": np.maximum(length - LENGTH_KNOTS, 0),
        "headline": np.log(np.where(texts.title_words, texts.title_words, np.nan))[:, None],
        "media": texts.media,
    }


def cue_group(texts: Texts, cues: Rows) -> Groups:
    return {"cues": np.sign(texts.counts[:, cues].toarray(), dtype=float)}


def word_features(texts: Texts, rarity: Floats) -> csr_array:
    """Tf-idf with dampened counts, each row of length 1."""
    counts = texts.counts
    values = (1 + np.log(counts.data)) * rarity[counts.indices]
    rows = np.repeat(np.arange(len(texts)), np.diff(counts.indptr))
    values /= np.sqrt(np.bincount(rows, values**2, len(texts)) + 1e-12)[rows]
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
