"""Splits one prediction into the effects of length, headline, media and subject."""

from dataclasses import dataclass

import numpy as np

from models_core.engagement.features import Features
from models_core.engagement.predictor import Predictor

CAUSES = {
    "length": ("length", "curve"),
    "headline": ("headline",),
    "media": ("media",),
    "topic": ("lda", "tune"),
    "wording": ("cues",),
}
NAMED_WORDS = 5
LEAST_NAMED_SHARE = 0.1


@dataclass(frozen=True)
class Effects:
    changes: dict[str, float]
    """By cause: the prediction less what it would be if that were typical."""
    words: list[str]
    """Those that most push the way that the wording does."""


def effects(predictor: Predictor, features: Features, target: int) -> Effects:
    """`features` are those of one text."""
    regression, words = predictor.model.regression, features.words
    by_column = regression.scaler.apply(features.groups).T * regression.slopes
    pushes = {
        cause: by_column[np.isin(regression.scaler.names, groups)].sum(axis=0)
        for cause, groups in CAUSES.items()
    }
    typical = predictor.archive.word_means
    pushes["wording"] += (words @ regression.word_slopes)[0] - typical @ regression.word_slopes
    scaled = regression.scaled(features)
    without = regression.values(scaled - np.array(list(pushes.values())))[:, target]
    changes = dict(zip(pushes, regression.values(scaled)[0, target] - without, strict=True))

    excess = np.maximum(words.data - typical[words.indices], 0)
    by_word = excess * regression.word_slopes[words.indices, target]
    by_word *= predictor.is_content[words.indices]
    by_cue = by_column[regression.scaler.names == "cues", target]
    by_word += (words.indices[:, None] == predictor.model.cues) @ by_cue
    by_word *= np.sign(changes["wording"])
    best = np.argsort(-by_word)[:NAMED_WORDS]
    best = best[by_word[best] > LEAST_NAMED_SHARE * by_word.max(initial=0)]
    named = predictor.vocabulary.subset(words.indices[best])
    return Effects(changes, named.words)
