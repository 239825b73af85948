"""Ranks held-out pages in every way that the evaluation compares."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from models_core.links.archive import Archive
from models_core.links.corpus import Corpus
from models_core.links.examples import Example
from models_core.links.features import GROUPS, WITHOUT_TOPICS, as_draft, as_table
from models_core.links.interest import blend, first_links_first
from models_core.links.naive_bayes import naive_bayes_scores
from models_core.links.pages import Floats
from models_core.links.tables import describe_pages, describe_topics
from models_core.links.training import fit_ranker, rehearse
from models_core.links.trees import fit_trees, predict_pages

FITS_AT_ONCE = 2
PAPER = "anchor+destination_topics+source_topics+transition_topics"
PAPER_WITHOUT_TRANSITIONS = "anchor+destination_topics+source_topics"
FEATURE_SETS = {
    name: name.split("+")
    for name in (
        "anchor",
        "anchor+categories",
        "anchor+destination_topics",
        PAPER_WITHOUT_TRANSITIONS,
        PAPER,
        "anchor+similarity",
        "anchor+graph",
        "anchor+pull",
        "anchor+inbound",
    )
} | {
    "all_but_topics": list(WITHOUT_TOPICS),
    "all_but_transition_topics": [group for group in GROUPS if group != "transition_topics"],
    "all": list(GROUPS),
}


class Trial(NamedTuple):
    page: Example
    """With the clicks that the scores are judged by."""
    scores: Floats
    traffic: float


Trials = dict[tuple[str, str], list[Trial]]
"""By section of the evaluation and name. Within a section, the pages are the same."""


def rank_held_out(
    corpus: Corpus, archive: Archive, kept: list[Example], held: list[Example]
) -> Trials:
    """The served ranker is fitted as training fits it; the others take its rounds, coarsely."""
    plan, topics = rehearse(corpus, kept)
    known, tested = (
        describe_pages(corpus, archive, pages) | describe_topics(corpus, archive, topics, pages)
        for pages in (kept, held)
    )
    sizes = [len(page.clicks) for page in held]

    def rank_by(groups: Sequence[str]) -> list[Floats]:
        trees = fit_trees(as_table(known, groups), kept, plan.rounds)
        return predict_pages(trees, as_table(tested, groups), sizes)

    with ThreadPoolExecutor(FITS_AT_ONCE) as pool:
        fitting = pool.submit(fit_ranker, known, kept, plan)
        # The widest sets come last, and would leave a thread idle.
        by_set = {name: pool.submit(rank_by, FEATURE_SETS[name]) for name in reversed(FEATURE_SETS)}
    ranker = fitting.result()
    served = ranker.predict(tested, sizes)
    rankings = {
        ("served", ""): served,
        ("served", "as_draft"): ranker.predict(as_draft(tested), sizes),
        ("baselines", "random"): list(map(np.zeros, sizes)),
        ("baselines", "first_links"): list(map(first_links_first, sizes)),
        **{("feature_sets", name): by_set[name].result() for name in FEATURE_SETS},
    }
    for group in GROUPS:
        scores = naive_bayes_scores(known[group], kept, tested[group])
        rankings["naive_bayes", group] = np.split(scores, np.cumsum(sizes)[:-1])
    trials = {
        name: [Trial(page, own, page.clicks.sum()) for page, own in zip(held, scores, strict=True)]
        for name, scores in rankings.items()
    }
    return trials | _with_history(held, served, ranker.prior_clicks)


def _with_history(held: Sequence[Example], served: Sequence[Floats], prior_clicks: float) -> Trials:
    """A random half of each page's clicks is its history, and the other half is the test."""
    random = np.random.default_rng(0)
    trials: Trials = {}
    for page, predicted in zip(held, served, strict=True):
        past = random.binomial(page.clicks.astype(np.int64), 0.5).astype(float)
        rest = page._replace(history=page.history._replace(clicks=page.clicks - past))
        rankings = {
            "cold": predicted,
            "own_clicks": past,
            "served": blend(predicted, past, page.exposures, prior_clicks),
        }
        for name, scores in rankings.items() if rest.clicks.any() else ():
            trial = Trial(rest, scores, page.clicks.sum())
            trials.setdefault(("with_history", name), []).append(trial)
    return trials
