"""Trains a predictor, and cross-validates it in the same pass."""

from typing import NamedTuple

from joblib import delayed

from models_core.engagement.archive import Archive
from models_core.engagement.fitting import fit_model
from models_core.engagement.model import EngagementModel
from models_core.engagement.predictor import Predictor
from models_core.engagement.scores import error_margins
from models_core.engagement.targets import Floats
from models_core.engagement.validation import (
    Corpus,
    Progress,
    Split,
    in_corpus_order,
    predict_held_out,
    run_fits,
)
from models_core.text.vocabulary import Vocabulary


class Training(NamedTuple):
    predictor: Predictor
    held_out: Floats
    """For each article, the prediction of the model that was fitted without its fold."""
    fold_models: dict[int, bytes]
    """Those models, saved, by the fold that they lack."""


def train(vocabulary: Vocabulary, corpus: Corpus, progress: Progress | None = None) -> Training:
    splits = corpus.splits()
    calls = [delayed(_fit_all)(corpus), *(delayed(_fit_fold)(corpus, s) for s in splits)]
    (model, archive), *by_fold = run_fits(calls, progress)
    held_out = in_corpus_order(splits, [predicted for predicted, _ in by_fold])
    margins = error_margins(held_out, corpus.outcomes.values)
    folds = [int(corpus.folds[unseen[0]]) for _, unseen in splits]
    return Training(
        Predictor(vocabulary, corpus.is_content, model, margins, archive),
        held_out,
        {fold: saved for fold, (_, saved) in zip(folds, by_fold, strict=True)},
    )


def _fit_fold(corpus: Corpus, split: Split) -> tuple[Floats, bytes]:
    predicted, model = predict_held_out(corpus, split)
    return predicted, model.to_bytes()


def _fit_all(corpus: Corpus) -> tuple[EngagementModel, Archive]:
    model, features = fit_model(corpus.texts, corpus.outcomes, corpus.is_content)
    return model, Archive.of(corpus.texts, features, corpus.outcomes, corpus.is_content)
