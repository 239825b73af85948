"""Fits a site's link model."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from models_core.links.archive import Archive
from models_core.links.audience import Audience, audience_gains, fit_audience
from models_core.links.corpus import Corpus
from models_core.links.examples import Example, Examples, split
from models_core.links.features import GROUPS, WITHOUT_TOPICS, Describer, Features, as_table
from models_core.links.forest import Forest
from models_core.links.metrics import is_significant
from models_core.links.model import LinkModel
from models_core.links.pages import Floats
from models_core.links.ranker import Ranker
from models_core.links.suggester import fit_suggester
from models_core.links.tables import describe_pages, describe_topics, fit_topics
from models_core.links.trees import fit_trees, predict_pages
from models_core.topics.fitted import TransitionModel

Progress = Callable[[int, int], object]

PRIOR_CLICKS = 2.0 ** np.arange(1, 8.1, 0.5)
FINE_STEPS = 2


class Plan(NamedTuple):
    groups: Sequence[str]
    rounds: int
    prior_clicks: float


def train(corpus: Corpus, examples: Examples, progress: Progress = lambda *_: None) -> LinkModel:
    pages = examples.pages
    archive = Archive.of(corpus, pages)
    plan, topics = rehearse(corpus, pages)
    progress(1, 3)
    features = describe_pages(corpus, archive, pages)
    if uses_topics := plan.groups == GROUPS:
        features |= describe_topics(corpus, archive, topics, pages)
    progress(2, 3)
    with ThreadPoolExecutor(1) as pool:
        ranker = pool.submit(fit_ranker, features, pages, plan)
        suggester = fit_suggester(corpus, archive, pages, np.ones(len(corpus.texts), bool))
        audience = validated_audience(corpus, archive, pages)
    served_topics = topics if uses_topics else None
    return LinkModel(
        Describer(archive), served_topics, ranker.result(), suggester, audience, examples.reach
    )


def rehearse(corpus: Corpus, pages: list[Example]) -> tuple[Plan, TransitionModel]:
    """Tries the trees on a fifth of the pages, whose clicks no feature or topic has seen."""
    kept, held = split(pages, 0)
    archive = Archive.of(corpus, kept)

    def try_out(groups: Sequence[str], known: Features, tested: Features) -> tuple[Floats, Plan]:
        table = as_table(tested, groups)
        trees = fit_trees(as_table(known, groups), kept, held_out=(table, held))
        predicted = predict_pages(trees, table, [len(page.clicks) for page in held])
        plan = Plan(groups, trees.current_iteration(), _likeliest_prior(predicted, held))
        pairs = zip(held, predicted, strict=True)
        return np.array([page.weight * page.shares @ np.log(own) for page, own in pairs]), plan

    # Sampling and boosting release the GIL, so each goes beside other work.
    with ThreadPoolExecutor(1) as pool:
        sampling = pool.submit(fit_topics, corpus, archive, kept)
        known, tested = (describe_pages(corpus, archive, part) for part in (kept, held))
        topics = sampling.result()
        plain = pool.submit(try_out, WITHOUT_TOPICS, known, tested)
        richer, with_topics = try_out(
            GROUPS,
            known | describe_topics(corpus, archive, topics, kept),
            tested | describe_topics(corpus, archive, topics, held),
        )
    plainer, without = plain.result()
    # The topics are most of the columns, and a win by chance would cost accuracy.
    return with_topics if is_significant(richer - plainer) else without, topics


def fit_ranker(features: Features, pages: list[Example], plan: Plan) -> Ranker:
    trees = fit_trees(as_table(features, plan.groups), pages, plan.rounds, steps=FINE_STEPS)
    return Ranker(Forest.of(trees), plan.groups, plan.prior_clicks)


def validated_audience(corpus: Corpus, archive: Archive, pages: list[Example]) -> Audience | None:
    kept, held = split(pages, 0, folds=3)
    gains = audience_gains(corpus, archive, fit_audience(corpus, archive, kept), held)
    return fit_audience(corpus, archive, pages) if is_significant(gains) else None


def _likeliest_prior(predicted: Sequence[Floats], pages: Sequence[Example]) -> float:
    """The concentration of a Dirichlet around the predictions that best explains the clicks."""
    evidence = np.zeros(len(PRIOR_CLICKS))
    for shares, page in zip(predicted, pages, strict=True):
        priors = np.outer(PRIOR_CLICKS, shares * page.exposures / (shares @ page.exposures))
        evidence += (gammaln(priors + page.clicks) - gammaln(priors)).sum(axis=1)
        evidence += gammaln(PRIOR_CLICKS) - gammaln(PRIOR_CLICKS + page.clicks.sum())
    return float(PRIOR_CLICKS[evidence.argmax()])
