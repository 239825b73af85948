"""How well the link model does on pages whose clicks it has not seen."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from pydantic import BaseModel, Field

from models_core.intervals import Z_95
from models_core.links import recovery
from models_core.links.archive import Archive
from models_core.links.audience import audience_gains, fit_audience
from models_core.links.corpus import Corpus
from models_core.links.examples import FOLDS, Examples, split
from models_core.links.metrics import CUT_OFFS, cumulative_precision, ndcg, p_value
from models_core.links.pages import Floats
from models_core.links.training import Progress
from models_core.links.trials import (
    PAPER,
    PAPER_WITHOUT_TRANSITIONS,
    Trial,
    Trials,
    rank_held_out,
)

# Fewer clicks say little about a page's links, but a young site has nothing else.
CLICKS_TO_TEST = 10
LEAST_TESTED = 20
ENOUGH_TESTED = 1000
# As in the paper, the head and the tail each have a fifth of the traffic.
TRAFFIC_BOUNDS = (0.2, 0.8)

ByCutOff = dict[int, float]


class Figures(BaseModel):
    pages: int
    ndcg: ByCutOff
    cumulative_precision: ByCutOff


class Ranking(Figures):
    head: Figures | None
    torso: Figures | None
    tail: Figures | None


class Difference(BaseModel):
    ndcg: ByCutOff
    margin: ByCutOff = Field(description="Of a 95% interval, over the tested pages.")


class Signal(BaseModel):
    accuracy: float = Field(description="The share of clicks that go to its first link.")
    p_value: float | None = Field(description="Against a random order.")


class PlaceAndTime(BaseModel):
    pages: int
    gain: float = Field(description="In log-likelihood for each click, over a page's own shares.")
    p_value: float | None


class Evaluation(BaseModel):
    folds: int = Field(description="How many fifths of the pages were held out, one at a time.")
    least_clicks: int = Field(description="Of a tested page.")
    served: Ranking = Field(description="Cold: without the page's own clicks.")
    served_as_draft: Ranking = Field(description="Also as if no page linked to it yet.")
    baselines: dict[str, Ranking]
    feature_sets: dict[str, Ranking]
    with_history: dict[str, Ranking] = Field(description="Half of the clicks predict the rest.")
    topics_add: dict[str, Difference]
    naive_bayes: dict[str, Signal]
    place_and_time: PlaceAndTime | None
    suggestions: dict[str, recovery.Recovery]


def evaluate(
    corpus: Corpus, examples: Examples, progress: Progress = lambda *_: None
) -> Evaluation:
    totals = np.array([page.clicks.sum() for page in examples.pages])
    least = CLICKS_TO_TEST if (totals >= CLICKS_TO_TEST).sum() >= LEAST_TESTED else 1
    folds = min(FOLDS, int(np.ceil(FOLDS * ENOUGH_TESTED / (totals >= least).sum())))
    trials: Trials = defaultdict(list)
    recovered: recovery.Counts = defaultdict(list)
    gains: list[float] = []
    for fold in range(folds):
        progress(fold, folds)
        kept, held = split(examples.pages, fold)
        if not (held := [page for page in held if page.clicks.sum() >= least]):
            continue
        archive = Archive.of(corpus, kept)
        with ThreadPoolExecutor(1) as pool:
            suggesting = pool.submit(recovery.count_recovered, corpus, archive, kept, held)
            for name, more in rank_held_out(corpus, archive, kept, held).items():
                trials[name] += more
        for method, counts in suggesting.result().items():
            recovered[method] += counts
        gains.extend(audience_gains(corpus, archive, fit_audience(corpus, archive, kept), held))

    def section(wanted: str) -> dict[str, list[Trial]]:
        return {name: rows for (part, name), rows in trials.items() if part == wanted}

    def rankings(wanted: str) -> dict[str, Ranking]:
        return {name: _ranking(rows) for name, rows in section(wanted).items()}

    served, sets = trials["served", ""], section("feature_sets")
    chance = _precisions(trials["baselines", "random"])[:, 0]
    return Evaluation(
        folds=folds,
        least_clicks=least,
        served=_ranking(served),
        served_as_draft=_ranking(trials["served", "as_draft"]),
        baselines=rankings("baselines"),
        feature_sets=rankings("feature_sets"),
        with_history=rankings("with_history"),
        topics_add={
            "all_topics_to_anchor": _difference(sets[PAPER], sets["anchor"]),
            "transition_topics_to_page_topics": _difference(
                sets[PAPER], sets[PAPER_WITHOUT_TRANSITIONS]
            ),
            "all_topics_to_the_rest": _difference(sets["all"], sets["all_but_topics"]),
            "transition_topics_to_the_rest": _difference(
                sets["all"], sets["all_but_transition_topics"]
            ),
        },
        naive_bayes={name: _signal(rows, chance) for name, rows in section("naive_bayes").items()},
        place_and_time=PlaceAndTime(
            pages=len(gains), gain=float(np.mean(gains)), p_value=p_value(np.array(gains))
        )
        if gains
        else None,
        suggestions={name: recovery.summarise(rows) for name, rows in recovered.items() if rows},
    )


def _ndcgs(trials: Sequence[Trial]) -> Floats:
    return np.array([ndcg(trial.scores, trial.page.shares) for trial in trials])


def _precisions(trials: Sequence[Trial]) -> Floats:
    return np.array([cumulative_precision(trial.scores, trial.page.clicks) for trial in trials])


def _ranking(trials: Sequence[Trial]) -> Ranking:
    ndcgs, precisions = _ndcgs(trials), _precisions(trials)
    traffic = np.array([trial.traffic for trial in trials])
    order = np.argsort(-traffic, kind="stable")
    before = (traffic[order].cumsum() - traffic[order]) / traffic.sum()

    def figures(rows: np.ndarray) -> Figures:
        return Figures(
            pages=len(rows),
            ndcg=_by_cut_off(ndcgs[rows].mean(axis=0)),
            cumulative_precision=_by_cut_off(precisions[rows].mean(axis=0)),
        )

    parts = np.split(order, np.searchsorted(before, TRAFFIC_BOUNDS))
    head, torso, tail = (figures(rows) if len(rows) else None for rows in parts)
    return Ranking(**dict(figures(order)), head=head, torso=torso, tail=tail)


def _difference(better: Sequence[Trial], worse: Sequence[Trial]) -> Difference:
    gains = _ndcgs(better) - _ndcgs(worse)
    margins = Z_95 * gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
    return Difference(ndcg=_by_cut_off(gains.mean(axis=0)), margin=_by_cut_off(margins))


def _signal(trials: Sequence[Trial], chance: Floats) -> Signal:
    hits = _precisions(trials)[:, 0]
    return Signal(accuracy=hits.mean(), p_value=p_value((hits - chance).round(9)))


def _by_cut_off(values: Floats) -> ByCutOff:
    return dict(zip(CUT_OFFS, values.round(4).tolist(), strict=True))
