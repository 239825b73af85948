"""Fits a site's link model."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import gammaln

from models_core.links.archive import Archive
from models_core.links.audience import Audience, audience_gains, fit_audience
from models_core.links.corpus import Corpus
from models_core.links.examples import Example, Examples, split
from models_core.links.features import GROUPS, WITHOUT_TOPICS, Features, as_table
from models_core.links.metrics import SIGNIFICANT, p_value
from models_core.links.model import LinkModel
from models_core.links.pages import Floats
from models_core.links.suggester import fit_suggester
from models_core.links.tables import describe_pages, fit_describer
from models_core.links.trees import Ranker, fit_trees, predict_pages

Progress = Callable[[int, int], object]

PRIOR_CLICKS = 2.0 ** np.arange(1, 8.1, 0.5)


def train(corpus: Corpus, examples: Examples, progress: Progress = lambda *_: None) -> LinkModel:
    pages = examples.pages
    describer = fit_describer(corpus, pages)
    progress(1, 4)
    features = describe_pages(corpus, describer, pages)
    progress(2, 4)
    ranker = fit_ranker(features, pages)
    progress(3, 4)
    archive = describer.archive
    suggester = fit_suggester(corpus, archive, pages, np.ones(len(corpus.texts), bool))
    audience = validated_audience(corpus, archive, pages)
    return LinkModel(describer, ranker, suggester, audience, examples.reach)


def fit_ranker(features: Features, pages: list[Example]) -> Ranker:
    """A fifth of the pages settle whether topics help, how many trees there are, and how far to
    trust them."""
    kept, held = split(pages, 0)
    rows = np.repeat([page.row for page in pages], [len(page.clicks) for page in pages])
    is_held = np.isin(rows, [page.row for page in held])

    def try_out(groups: Sequence[str]) -> tuple[float, Sequence[str], int, float]:
        table = as_table(features, groups)
        trees = fit_trees(table[~is_held], kept, held_out=(table[is_held], held))
        predicted = predict_pages(trees, table[is_held], [len(page.clicks) for page in held])
        loss = trees.best_score["valid_0"]["loss"]
        return loss, groups, trees.current_iteration(), _likeliest_prior(predicted, held)

    _, groups, rounds, prior_clicks = min(map(try_out, (GROUPS, WITHOUT_TOPICS)))
    return Ranker(fit_trees(as_table(features, groups), pages, rounds), groups, prior_clicks)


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
