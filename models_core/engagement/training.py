"""Trains a predictor, and cross-validates it in the same pass."""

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
    in_corpus_order,
    predict_held_out,
    run_fits,
)
from models_core.text.vocabulary import Vocabulary


def train(
    vocabulary: Vocabulary, corpus: Corpus, progress: Progress | None = None
) -> tuple[Predictor, Floats]:
    """The predictor, and for each article the prediction of a model fitted without it."""
    splits = corpus.splits()
    calls = [delayed(_fit_all)(corpus), *(delayed(predict_held_out)(corpus, s) for s in splits)]
    (model, archive), *by_fold = run_fits(calls, progress)
    held_out = in_corpus_order(splits, by_fold)
    margins = error_margins(held_out, corpus.outcomes.values)
    return Predictor(vocabulary, corpus.is_content, model, margins, archive), held_out


def _fit_all(corpus: Corpus) -> tuple[EngagementModel, Archive]:
    model, features = fit_model(corpus.texts, corpus.outcomes, corpus.is_content)
    return model, Archive.of(corpus.texts, features, corpus.outcomes, corpus.is_content)
