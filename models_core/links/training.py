"""Fits a site's link model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.special import gammaln

from models_core.links.archive import Archive
from models_core.links.audience import Audience, audience_gains, fit_audience
from models_core.links.corpus import Corpus
from models_core.links.examples import Example, Examples, split
from models_core.links.features import Table, as_table
from models_core.links.metrics import SIGNIFICANT, p_value
from models_core.links.model import LinkModel
from models_core.links.pages import Floats
from models_core.links.suggester import fit_suggester
from models_core.links.tables import describe_pages, fit_describer
from models_core.links.trees import fit_trees, predict_pages

Progress = Callable[[int, int], object]

PRIOR_CLICKS = 2.0 ** np.arange(1, 8.1, 0.5)


class Ranker(NamedTuple):
    trees: lightgbm.Booster
    rounds: int
    prior_clicks: float


def train(corpus: Corpus, examples: Examples, progress: Progress = lambda *_: None) -> LinkModel:
    pages = examples.pages
    describer = fit_describer(corpus, pages)
    progress(1, 4)
    table = as_table(describe_pages(corpus, describer, pages))
    progress(2, 4)
    ranker = fit_ranker(table, pages)
    progress(3, 4)
    archive = describer.archive
    suggester = fit_suggester(corpus, archive, pages, np.ones(len(corpus.texts), bool))
    audience = validated_audience(corpus, archive, pages)
    return LinkModel(
        describer, ranker.trees, suggester, audience, examples.reach, ranker.prior_clicks
    )


def fit_ranker(table: Table, pages: list[Example]) -> Ranker:
    """A fifth of the pages settle how many trees there are and how far to trust them."""
    kept, held = split(pages, 0)
    rows = np.repeat([page.row for page in pages], [len(page.clicks) for page in pages])
    is_held = np.isin(rows, [page.row for page in held])
    trial = fit_trees(table[~is_held], kept, held_out=(table[is_held], held))
    predicted = predict_pages(trial, table[is_held], [len(page.clicks) for page in held])
    rounds = trial.current_iteration()
    return Ranker(fit_trees(table, pages, rounds), rounds, _likeliest_prior(predicted, held))


def validated_audience(corpus: Corpus, archive: Archive, pages: list[Example]) -> Audience | None:
    kept, held = split(pages, 0, folds=3)
    gains = audience_gains(corpus, archive, fit_audience(corpus, archive, kept), held)
    p = p_value(gains)
    return fit_audience(corpus, archive, pages) if p is not None and p < SIGNIFICANT else None


def _likeliest_prior(predicted: Sequence[Floats], pages: Sequence[Example]) -> float:
    """The concentration of a Dirichlet around the predictions that best explains the clicks."""
    evidence = np.zeros(len(PRIOR_CLICKS))
    for shares, page in zip(predicted, pages, strict=True):
        priors = np.outer(PRIOR_CLICKS, shares * page.exposures / (shares @ page.exposures))
        evidence += (gammaln(priors + page.clicks) - gammaln(priors)).sum(axis=1)
        evidence += gammaln(PRIOR_CLICKS) - gammaln(PRIOR_CLICKS + page.clicks.sum())
    return float(PRIOR_CLICKS[evidence.argmax()])
