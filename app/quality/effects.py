"""How quality bears on what readers do and on what they say."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.quality.interest import INTERESTS, Interest, interest_levels
from app.quality.pace import words_passed, words_per_minute
from app.quality.period import ALL_TIME, Period
from app.quality.readings import PHASES, Readings, likes
from app.quality.samples import Basis, sample_readings
from models_core.preference.distinguishing import Ability, d_pair, d_point
from models_core.preference.readings import BEHAVIOURS, Floats, as_in_paper
from models_core.preference.significance import (
    Contrast,
    TwoWayAnova,
    contrast,
    pearson,
    two_way_anova,
)

QUALITY_MEASURES = ("quality", "perceived_quality", "title_consistency")
# The phase whose answer the paper holds each behaviour against.
_CLOSEST_PHASE = dict.fromkeys(BEHAVIOURS, "after_read") | {
    "teaser_seconds": "before_read",
    "reading_speed": "post_task",
}


class Mean(BaseModel):
    mean: float | None
    readings: int
    words_per_minute: float | None = Field(
        default=None, description="For `reading_speed`, where the articles' lengths are known."
    )

    @classmethod
    def of(cls, values: Floats) -> "Mean":
        known = values[~np.isnan(values)]
        return cls(mean=known.mean() if len(known) else None, readings=len(known))


class Abilities(BaseModel):
    """How well a behaviour alone tells qualities apart, by each measure of quality."""

    d_point: dict[str, Ability | None]
    d_pair: dict[str, Ability | None]


class BehaviourEffects(Abilities):
    means: dict[Literal["low", "high", "dislike", "like"], Mean] = Field(
        description="In the behaviour's own unit. The tests take the logarithm of the two times."
    )
    phase: str = Field(description="The answer that tells like from dislike here.")
    by_quality: Contrast
    by_preference: Contrast = Field(description="`low` is dislike, `high` is like.")
    by_quality_within: dict[Literal["dislike", "like"], Contrast]
    anova: TwoWayAnova | None


class BehaviourAnalysis(BaseModel):
    behaviours: dict[str, BehaviourEffects]
    basis: Basis


class PhaseEffects(BaseModel):
    by_quality: Contrast
    answers: dict[Literal["all", "low", "high"], list[int]] = Field(description="Counts of 1 to 5.")
    by_perceived_quality: list[Mean] = Field(description="For its answers 1 to 5.")
    by_title_consistency: list[Mean]
    correlations: dict[str, float | None] = Field(description="Pearson's r: the paper's Table 1.")
    by_topic_interest: dict[Interest, Contrast] = Field(description="The paper's Table 2.")


class PreferenceAnalysis(BaseModel):
    phases: dict[str, PhaseEffects]
    basis: Basis


def analyse_behaviours(
    conn: Connection, site: Site, period: Period = ALL_TIME
) -> BehaviourAnalysis:
    readings, sampled = sample_readings(conn, site, period)
    clicks = readings.clicks
    scaled, words = as_in_paper(clicks.behaviours), words_passed(conn, clicks)
    return BehaviourAnalysis(
        behaviours={
            name: _behaviour_effects(clicks, name, values, words)
            for name, values in zip(BEHAVIOURS, scaled.T, strict=True)
        },
        basis=Basis.of(readings, sampled),
    )


def analyse_preferences(
    conn: Connection, site: Site, period: Period = ALL_TIME
) -> PreferenceAnalysis:
    readings, sampled = sample_readings(conn, site, period, unanswered=False)
    return PreferenceAnalysis(phases=phase_effects(readings), basis=Basis.of(readings, sampled))


def phase_effects(readings: Readings) -> dict[str, PhaseEffects]:
    clicks, interest = readings.clicks, interest_levels(readings)[readings["clicked"] == 1]
    quality, steps = clicks["quality"], range(1, 6)

    def effects(answers: Floats) -> PhaseEffects:
        low, high = ([int((answers[quality == q] == step).sum()) for step in steps] for q in (0, 1))
        perceived, consistent = (
            [Mean.of(answers[clicks[measure] == step]) for step in steps]
            for measure in QUALITY_MEASURES[1:]
        )
        return PhaseEffects(
            by_quality=contrast(answers, quality),
            answers={"all": [int((answers == s).sum()) for s in steps], "low": low, "high": high},
            by_perceived_quality=perceived,
            by_title_consistency=consistent,
            correlations={name: pearson(answers, clicks[name]) for name in QUALITY_MEASURES},
            by_topic_interest={
                name: contrast(answers[interest == level], quality[interest == level])
                for level, name in enumerate(INTERESTS)
            },
        )

    return {phase: effects(clicks[phase]) for phase in PHASES}


def abilities(clicks: Readings, behaviour: str) -> Abilities:
    values = clicks[behaviour]
    is_high = {name: likes(clicks[name]) for name in QUALITY_MEASURES[1:]}
    return Abilities(
        d_point={
            name: d_point(values, is_high.get(name, clicks[name])) for name in QUALITY_MEASURES
        },
        d_pair={name: d_pair(values, clicks[name], clicks["reader"]) for name in QUALITY_MEASURES},
    )


def behaviour_mean(readings: Readings, name: str, words: Floats) -> Mean:
    """`words` are those that each reading passed."""
    mean = Mean.of(readings[name])
    if name == "reading_speed":
        mean.words_per_minute = words_per_minute(words, readings["dwell_seconds"])
    return mean


def _behaviour_effects(
    clicks: Readings, name: str, scaled: Floats, words: Floats
) -> BehaviourEffects:
    phase = _CLOSEST_PHASE[name]
    if np.isnan(clicks[phase]).all():
        # The survey asks only after reading.
        phase = max(PHASES[1:], key=lambda other: Mean.of(clicks[other]).readings)
    quality, liked = clicks["quality"], likes(clicks[phase])
    low, high, dislike, like = (
        behaviour_mean(clicks.where(chosen), name, words[chosen])
        for chosen in (quality == 0, quality == 1, liked == 0, liked == 1)
    )
    return BehaviourEffects(
        **dict(abilities(clicks, name)),
        means={"low": low, "high": high, "dislike": dislike, "like": like},
        phase=phase,
        by_quality=contrast(scaled, quality),
        by_preference=contrast(scaled, liked),
        by_quality_within={
            "dislike": contrast(scaled[liked == 0], quality[liked == 0]),
            "like": contrast(scaled[liked == 1], quality[liked == 1]),
        },
        anova=two_way_anova(scaled, quality, liked),
    )
