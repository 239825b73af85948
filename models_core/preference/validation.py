"""Cross-validation of the paper's models and of the two that are served."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy.stats import rankdata, ttest_rel
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import GroupKFold, StratifiedKFold

from models_core.preference.combined import Combined
from models_core.preference.gaussian import Gaussians
from models_core.preference.quality import QualityModel
from models_core.preference.readings import (
    BEHAVIOUR,
    DWELL,
    QUALITY,
    Flags,
    Floats,
    as_in_paper,
    numbered,
)
from models_core.preference.scores import Baseline, LikeScores, PaperModels, QualityScores

FOLDS = 10
SATISFIED_SECONDS = 30

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]


def auc(scores: Floats, outcomes: Flags) -> float:
    """Mann and Whitney's form: `roc_auc_score` spends longer on its checks than a fold takes."""
    hits, misses = outcomes.sum(), (~outcomes).sum()
    return float((rankdata(scores)[outcomes].sum() - hits * (hits + 1) / 2) / (hits * misses))


def validate_like(
    readings: Floats, liked: Flags, readers: NDArray[Any], shuffles: int
) -> LikeScores:
    runs = Parallel()(
        delayed(_held_out_likes)(readings, liked, list(_folds(liked, seed)))
        for seed in range(shuffles)
    )
    by_reader = list(_reader_folds(liked, readers))
    return LikeScores(
        auc=fmean([auc(run[0], liked) for run in runs]),
        auc_without_quality=fmean([auc(run[1], liked) for run in runs]),
        auc_new_readers=auc(_held_out_likes(readings, liked, by_reader)[0], liked)
        if by_reader
        else None,
        brier=fmean([brier_score_loss(liked, run[0]) for run in runs]),
        brier_of_constant=liked.var(),
        readings=len(liked),
    )


def validate_paper_models(
    readings: Floats, liked: Flags, behaviour: int, shuffles: int
) -> PaperModels | None:
    values, quality = as_in_paper(readings[:, BEHAVIOUR])[:, behaviour], readings[:, QUALITY]
    known = ~np.isnan(values)
    values, quality, liked = values[known], quality[known], liked[known]
    if _rarer(liked) < FOLDS:
        return None
    scores = np.empty((2, shuffles, FOLDS))
    for seed in range(shuffles):
        for fold, (train, test) in enumerate(_folds(liked, seed)):
            model = Gaussians.fit(values[train], quality[train], liked[train])
            for row, told in enumerate([quality[test] * np.nan, quality[test]]):
                like = model.like_probability(values[test], told)
                scores[row, seed, fold] = auc(like, liked[test])
    pb, pbq = scores
    result = PaperModels(pb=pb.mean(), pbq=None if np.isnan(quality).all() else pbq.mean())
    spread = np.sqrt(scores.var(axis=2, ddof=1).mean(axis=0))
    if (pbq - pb).std(axis=1).min() > 1e-9:
        # Shuffles reuse the readings, so each is tested alone, as the paper tests its one.
        result.p = float(np.median(ttest_rel(pbq, pb, axis=1).pvalue))
        result.cohens_d = float(np.median((pbq - pb).mean(axis=1) / spread))
    return result


def baselines(readings: Floats, liked: Flags) -> dict[str, Baseline]:
    """Calling every click a like, and only those followed by 30 seconds or more."""
    calls = {
        "click": np.ones(len(liked), bool),
        "thirty_seconds": readings[:, DWELL] >= SATISFIED_SECONDS,
    }
    return {
        name: Baseline(auc=auc(call.astype(float), liked), accuracy=(call == liked).mean())
        for name, call in calls.items()
    }


def validate_quality(
    behaviours: Floats, articles: NDArray[Any], is_high: Flags, shuffles: int
) -> QualityScores:
    """The folds split articles, so all readings of one stay together."""
    runs = Parallel()(
        delayed(_held_out_qualities)(behaviours, articles, is_high, seed)
        for seed in range(shuffles)
    )
    return QualityScores(
        auc=fmean([auc(whole, is_high) for whole, _ in runs]),
        auc_one_reading=fmean([auc(single, is_high[articles]) for _, single in runs]),
        brier=fmean([brier_score_loss(is_high, whole) for whole, _ in runs]),
        brier_of_constant=is_high.var(),
        articles=len(is_high),
        readings=len(articles),
    )


def _rarer(outcomes: Flags) -> int:
    return int(min(outcomes.sum(), (~outcomes).sum()))


def _folds(outcomes: Flags, seed: int) -> Iterator[Fold]:
    splitter = StratifiedKFold(min(FOLDS, _rarer(outcomes)), shuffle=True, random_state=seed)
    return splitter.split(outcomes, outcomes)


def _reader_folds(liked: Flags, readers: NDArray[Any]) -> list[Fold]:
    if len(np.unique(readers)) < FOLDS:
        return []
    folds = list(GroupKFold(FOLDS).split(liked, groups=readers))
    return folds if all(_rarer(liked[train]) for train, _ in folds) else []


def _held_out_likes(readings: Floats, liked: Flags, folds: list[Fold]) -> Floats:
    """With the labels of quality, and without."""
    unlabelled = readings.copy()
    unlabelled[:, QUALITY] = np.nan
    likes = np.empty((2, len(liked)))
    for train, test in folds:
        model = Combined.fit(readings[train], liked[train])
        likes[:, test] = [model.like_probability(told[test]) for told in (readings, unlabelled)]
    return likes


def _held_out_qualities(
    behaviours: Floats, articles: NDArray[Any], is_high: Flags, seed: int
) -> tuple[Floats, Floats]:
    """For each article from all its readings, and from each reading alone."""
    whole, single = np.empty(len(is_high)), np.empty(len(articles))
    for train, test in _folds(is_high, seed):
        held = np.isin(articles, test)
        model = QualityModel.fit(behaviours[~held], numbered(articles[~held]), is_high[train])
        whole[test] = model.estimate(behaviours[held], numbered(articles[held])).probability
        single[held] = model.estimate(behaviours[held], np.arange(held.sum())).probability
    return whole, single
