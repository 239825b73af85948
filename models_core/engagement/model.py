"""A fitted model. Predicting needs NumPy and SciPy's sparse arrays, and no scikit-learn."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models_core.engagement.features import (
    Features,
    Groups,
    Topics,
    cue_group,
    plain_groups,
    word_features,
)
from models_core.engagement.storage import arrays_of, build, load_arrays, save_arrays
from models_core.engagement.targets import Floats, Rows, from_scale, reconcile
from models_core.engagement.texts import Texts
from models_core.topics.fitted import ProfileModel, TopicModel


@dataclass(frozen=True)
class Scaler:
    """Lays groups of features side by side, centred and of equal weight."""

    names: NDArray[np.str_]
    """The group of each column."""
    lowest: Floats
    highest: Floats
    centre: Floats
    spread: Floats

    def apply(self, groups: Groups) -> Floats:
        table = np.hstack([groups[name] for name in dict.fromkeys(self.names.tolist())])
        # A straight line is not trusted far past what training saw, and the unknown is typical.
        return np.nan_to_num((table.clip(self.lowest, self.highest) - self.centre) / self.spread)


@dataclass(frozen=True)
class Regression:
    """A linear model for each target, on the scale of `to_scale`. Targets are the last axis."""

    scaler: Scaler
    intercepts: Floats
    """NaN for a target without data."""
    slopes: Floats
    word_slopes: Floats
    calibration: Floats
    """Turns the middle value, which the scale gives back, into the mean."""

    def scaled(self, features: Features) -> Floats:
        dense = self.scaler.apply(features.groups) @ self.slopes
        return self.intercepts + dense + features.words @ self.word_slopes

    def values(self, scaled: Floats) -> Floats:
        return reconcile(from_scale(scaled) * self.calibration)

    def predict(self, features: Features) -> Floats:
        return self.values(self.scaled(features))


@dataclass(frozen=True)
class EngagementModel:
    rarity: Floats
    """Each word's inverse document frequency, or 0 for one that is left out."""
    topics: Topics
    cues: Rows
    """The columns of the words whose presence is a feature of its own."""
    regression: Regression

    def features(self, texts: Texts) -> Features:
        groups = plain_groups(texts) | self.topics.groups(texts) | cue_group(texts, self.cues)
        return Features(groups, word_features(texts, self.rarity))

    def predict(self, texts: Texts) -> Floats:
        """Articles × `TARGETS`."""
        return self.regression.predict(self.features(texts))

    def to_bytes(self) -> bytes:
        topics = self.topics
        models = {"lda": topics.lda} | {f"tune-{i}": tune for i, tune in enumerate(topics.tunes)}
        return save_arrays(
            arrays_of(self, topics, self.regression, self.regression.scaler)
            | {name: np.frombuffer(m.to_bytes(), np.uint8) for name, m in models.items() if m}
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = load_arrays(data)
        topics = Topics(
            arrays["columns"],
            TopicModel.from_bytes(arrays["lda"].tobytes()) if "lda" in arrays else None,
            [ProfileModel.from_bytes(a.tobytes()) for n, a in arrays.items() if "tune-" in n],
        )
        regression = build(Regression, arrays, scaler=build(Scaler, arrays))
        return build(cls, arrays, topics=topics, regression=regression)
