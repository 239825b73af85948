"""Whether a reader liked what they read, as a scikit-learn classifier."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from models_core.preference.combined import Combined
from models_core.preference.gaussian import Gaussians
from models_core.preference.readings import (
    BEHAVIOUR,
    BEHAVIOURS,
    POSITION,
    QUALITY,
    WIDTH,
    Floats,
    as_in_paper,
    by_name,
    reading_matrix,
)

_NAMES = (*BEHAVIOURS, "position", "quality")


class PreferenceModel(ClassifierMixin, BaseEstimator):
    """`X` comes from `PreferenceModel.matrix`, or holds the six behaviours alone, or those,
    position and quality. NaN is a missing value. `y` has two classes; the greater is "like".
    A data frame's columns are taken by name.

    `method` is "combined" (all behaviours), or the paper's "pb" or "pbq" on one `behaviour`.
    """

    behaviours = BEHAVIOURS
    matrix = staticmethod(reading_matrix)

    def __init__(
        self,
        method: Literal["combined", "pb", "pbq"] = "combined",
        behaviour: str = "dwell_seconds",
    ) -> None:
        self.method = method
        self.behaviour = behaviour

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.method not in ("combined", "pb", "pbq"):
            raise ValueError(f"method must be combined, pb or pbq, not {self.method!r}")
        if self.behaviour not in BEHAVIOURS:
            raise ValueError(f"behaviour must be one of {', '.join(BEHAVIOURS)}")
        X = by_name(X, _NAMES)
        values, answers = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        self.classes_ = np.unique(answers)
        if len(self.classes_) != 2:
            raise ValueError("y needs two classes. For five-point answers, pass `answers > 3`")
        readings, liked = _widened(values), answers == self.classes_[1]
        self.model_: Combined | Gaussians = (
            Combined.fit(readings, liked)
            if self.method == "combined"
            else Gaussians.fit(*self._paper_inputs(readings), liked)
        )
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        X = by_name(X, _NAMES)
        readings = _widened(
            validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        )
        if isinstance(self.model_, Combined):
            like = self.model_.like_probability(readings)
        else:
            like = self.model_.like_probability(*self._paper_inputs(readings))
        return np.column_stack([1 - like, like])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _paper_inputs(self, readings: Floats) -> tuple[Floats, Floats]:
        behaviour = as_in_paper(readings[:, BEHAVIOUR])[:, BEHAVIOURS.index(self.behaviour)]
        unknown = np.full(len(readings), np.nan)
        return behaviour, readings[:, QUALITY] if self.method == "pbq" else unknown

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags


def _widened(values: Floats) -> Floats:
    if values.shape[1] == QUALITY + 1:
        values = reading_matrix(values[:, BEHAVIOUR], values[:, POSITION], values[:, QUALITY])
    elif values.shape[1] != WIDTH:
        values = reading_matrix(values)
    quality = values[:, QUALITY]
    if not np.isin(quality[~np.isnan(quality)], (0, 1)).all():
        raise ValueError("quality must be 1 (high), 0 (low) or NaN")
    return values
