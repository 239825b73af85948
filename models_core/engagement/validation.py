"""Cross-validation. Everything that sees how articles were read is fitted inside the fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from joblib import Parallel
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from models_core.engagement.draft import IN_HEADLINE
from models_core.engagement.fitting import fit_model
from models_core.engagement.model import EngagementModel
from models_core.engagement.targets import MIN_ARTICLES, Floats, Outcomes, Rows
from models_core.engagement.texts import Texts
from models_core.text.content_words import is_content_word
from models_core.text.vocabulary import Vocabulary

N_FOLDS = 10
Split = tuple[Rows, Rows]
Progress = Callable[[int, int], object]
"""Called with the fits done and the fits in all."""


class TooFewTexts(ValueError):
    pass


@dataclass(frozen=True)
class Corpus:
    """A site's articles, oldest first, and how they were read."""

    texts: Texts
    outcomes: Outcomes
    is_content: NDArray[np.bool_]

    @classmethod
    def of(cls, vocabulary: Vocabulary, texts: Texts, outcomes: Outcomes) -> Self:
        distinct = len(np.unique(texts.fingerprints))
        if distinct < MIN_ARTICLES:
            raise TooFewTexts(
                f"Predicting needs {MIN_ARTICLES} articles whose texts differ. These {len(texts)} "
                f"have {distinct} between them, so {MIN_ARTICLES - distinct} more are missing."
            )
        is_marked = np.array([word.startswith(IN_HEADLINE) for word in vocabulary.words], bool)
        return cls(texts, outcomes, is_content_word(vocabulary, texts.counts) & ~is_marked)

    @cached_property
    def folds(self) -> NDArray[np.int64]:
        """By the text, so that copies share a fold and an article keeps its fold as others come."""
        return self.texts.fingerprints % N_FOLDS

    def splits(self) -> list[Split]:
        """The rows to fit to and the rows to predict, for each fold."""
        held_out = (self.folds == fold for fold in np.unique(self.folds))
        return [(np.flatnonzero(~own), np.flatnonzero(own)) for own in held_out]


def predict_held_out(corpus: Corpus, split: Split) -> tuple[Floats, EngagementModel]:
    """Also gives the model that made the predictions."""
    seen, unseen = split
    model, _ = fit_model(corpus.texts[seen], corpus.outcomes[seen], corpus.is_content)
    return model.predict(corpus.texts[unseen]), model


def run_fits(calls: Sequence[Any], progress: Progress | None) -> list[Any]:
    """The results of `delayed` calls, in order, from whichever backend joblib is set to."""
    results = []
    # The fits fill the cores; more threads inside each would only contend for them.
    with threadpool_limits(1):
        for result in Parallel(return_as="generator", batch_size=1)(calls):
            results.append(result)
            if progress:
                progress(len(results), len(calls))
    return results


def in_corpus_order(splits: Sequence[Split], by_fold: Sequence[Floats]) -> Floats:
    return np.concatenate(by_fold)[np.argsort(np.concatenate([unseen for _, unseen in splits]))]
