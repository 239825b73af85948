"""Fits a model, choosing by cross-validation how much each group of features may say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import diags_array

from models_core.engagement import ridge
from models_core.engagement.cues import find_cues
from models_core.engagement.features import Features, Groups, cue_group, plain_groups, word_features
from models_core.engagement.model import EngagementModel, Regression, Scaler
from models_core.engagement.targets import TARGETS, Floats, Outcomes, from_scale, to_scale
from models_core.engagement.texts import Texts
from models_core.engagement.topic_fitting import FittedTopics, fit_topics, topic_count
from models_core.text.vocabulary import document_frequencies

Choices = Mapping[str, Sequence[float]]

SCALES: Choices = {
    "length": (2,),
    "curve": (0, 3),
    "headline": (0, 0.2),
    "media": (0, 0.7),
    "lda": (0, 0.5, 2, 5),
    "tune": (0, 0.7),
    "cues": (0.2, 2),
    "words": (0, 0.5, 1, 2, 4, 10),
}
"""The scales (see `ridge`) among which each group's is chosen."""

INTERCEPT_SCALE = 100
# The best scales hardly depend on the number of articles, but the time to find them is cubic.
ARTICLES_FOR_CHOOSING = 1200
LENGTH_MARGIN = 0.5
# Held-out errors are noisy themselves, so they count as if from a quarter of the articles.
CAUTION = 0.25
# A few very short or long articles can bend a curve, so a straight line is the likelier.
CURVE_ODDS = 0.2


def fit_model(
    texts: Texts,
    outcomes: Outcomes,
    is_content: NDArray[np.bool_],
    topics: FittedTopics | None = None,
) -> tuple[EngagementModel, Features]:
    """The model, and the features of the articles it was fitted to. `topics` come from those."""
    spread = document_frequencies(texts.counts)
    rarity = (spread >= 2) * (1 + np.log((1 + len(texts)) / (1 + spread)))
    topics = topics or fit_topics(texts, outcomes, is_content, topic_count(len(texts)))
    groups = plain_groups(texts) | topics.groups
    given = np.hstack([groups[name] for name in ("length", "curve", "lda") if name in groups])
    cues = find_cues(texts.counts, given, outcomes)
    features = Features(groups | cue_group(texts, cues), word_features(texts, rarity))
    regression = fit_regression(features, outcomes, SCALES)
    return EngagementModel(rarity, topics.topics, cues, regression), features


def fit_regression(features: Features, outcomes: Outcomes, choices: Choices) -> Regression:
    """A regression for each target, on the groups that `choices` names."""
    scaler = _fit_scaler({name: g for name, g in features.groups.items() if name in choices})
    dense = np.column_stack([scaler.apply(features.groups), np.ones(len(outcomes.values))])
    dense_scales = _combinations(scaler, choices)
    prior = np.where(dense_scales[:, :-1] @ (scaler.names == "curve"), CURVE_ODDS, 1)
    word_scales = np.array(choices.get("words", [0]), float)
    scaled, weights = to_scale(outcomes.values), outcomes.weights
    centres = Outcomes(scaled, outcomes.views).means()
    slopes = np.zeros((dense.shape[1], len(TARGETS)))
    word_slopes = np.zeros((features.words.shape[1], len(TARGETS)))

    # Targets that rest on the same views share the costly part of the choice.
    alike = (weights.T[:, None] == weights.T).all(axis=2)
    for targets in map(np.flatnonzero, np.unique(alike, axis=0)):
        weight = weights[:, targets[0]]
        (rows,) = np.nonzero(weight)
        if len(rows) < 3:
            continue
        root = np.sqrt(weight[rows] / weight[rows].mean())
        x, words = dense[rows] * root[:, None], diags_array(root) @ features.words[rows]
        y = (scaled[rows] - centres)[:, targets] * root[:, None]
        some = np.random.default_rng(0).permutation(len(rows))[:ARTICLES_FOR_CHOOSING]
        errors = ridge.leave_one_out_errors(
            x[some], words[some], y[some], dense_scales, word_scales
        )
        for column, target in enumerate(targets):
            belief = _belief(errors[:, :, column], len(some), prior)
            scales = _blend(dense_scales, belief.sum(axis=0))
            word_scale = float(_blend(word_scales, belief.sum(axis=1)))
            slopes[:, target], word_slopes[:, target] = ridge.solve(
                x, words, y[:, column], scales, word_scale
            )

    fitted = Regression(scaler, centres + slopes[-1], slopes[:-1], word_slopes, np.ones(1))
    middle = np.where(outcomes.known, from_scale(fitted.scaled(features)), np.nan)
    calibration = (outcomes.means() + 1e-12) / (Outcomes(middle, outcomes.views).means() + 1e-12)
    return replace(fitted, calibration=calibration)


def _belief(errors: Floats, n_articles: int, prior: Floats) -> Floats:
    """Weights by held-out likelihood. On few articles a blend is steadier than the winner."""
    logs = -CAUTION * n_articles / 2 * np.log(errors + 1e-18)
    belief = prior * np.exp(logs - logs.max())
    return belief / belief.sum()


def _blend(scales: Floats, belief: Floats) -> Floats:
    """A mean in which a large scale prevails only when the evidence rules out the small ones."""
    return 1 / (belief @ (1 / (1 + scales))) - 1


def _combinations(scaler: Scaler, choices: Choices) -> Floats:
    """A row of scales, one for each column and the intercept, for every way to choose."""
    names, group_of = np.unique(scaler.names, return_inverse=True)
    varies = [np.isfinite(scaler.spread[scaler.names == name]).any() for name in names]
    options = [choices[name] if used else [0] for name, used in zip(names, varies, strict=True)]
    scales = np.array(list(product(*options)), float)[:, group_of]
    return np.column_stack([scales, np.full(len(scales), INTERCEPT_SCALE)])


def _fit_scaler(groups: Groups) -> Scaler:
    names = np.repeat(list(groups), [group.shape[1] for group in groups.values()])
    table = np.ma.masked_invalid(np.hstack(list(groups.values())))
    spread = table.std(axis=0).filled(0)
    varies = spread > 1e-9
    for name in groups:
        own = (names == name) & varies
        # These have one unit already: a rare topic must not be blown up to match the others.
        together = name in ("curve", "lda", "tune")
        spread[own] = np.linalg.norm(spread[own]) if together else spread[own] * np.sqrt(own.sum())
    margin = LENGTH_MARGIN * (names == "length")
    return Scaler(
        names,
        lowest=table.min(axis=0).filled(0) - margin,
        highest=table.max(axis=0).filled(0) + margin,
        centre=table.mean(axis=0).filled(0),
        spread=np.where(varies, spread, np.inf),
    )
