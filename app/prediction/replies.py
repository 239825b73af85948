"""The shape of predicted and measured figures."""

import math
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field

from models_core.engagement.scores import intervals
from models_core.engagement.targets import DWELL, LEVELS, READ_RATE, TARGETS, Floats


def or_null(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


class _WithInterval(BaseModel):
    interval: tuple[float, float] | None = Field(
        description="Nine in ten articles end up inside. Null where the site has no data."
    )


class PredictedShare(_WithInterval):
    share: float | None


class PredictedMean(_WithInterval):
    mean: float | None


class PredictedLevels(BaseModel):
    bounce: PredictedShare
    shallow: PredictedShare
    deep: PredictedShare
    complete: PredictedShare


class ModelName(BaseModel):
    version: int
    trained_at: datetime
    articles: int = Field(description="Those it learnt from.")


class Prediction(BaseModel):
    levels: PredictedLevels
    dwell_seconds: PredictedMean
    read_rate: PredictedMean
    model: ModelName

    @classmethod
    def of(cls, values: Floats, margins: Floats, **rest: Any) -> Self:
        def estimate(target: int, name: str) -> dict[str, Any]:
            if math.isnan(value := values[target]):
                return {name: None, "interval": None}
            return {name: value, "interval": (min(low[target], value), max(high[target], value))}

        low, high = intervals(values, margins)
        return cls.model_validate(
            {
                "levels": {level: estimate(i, "share") for i, level in enumerate(TARGETS[LEVELS])},
                "dwell_seconds": estimate(DWELL, "mean"),
                "read_rate": estimate(READ_RATE, "mean"),
                **rest,
            }
        )


class Profile(BaseModel):
    """Measured shares and means. Null where the site has no data."""

    bounce: float | None
    shallow: float | None
    deep: float | None
    complete: float | None
    dwell_seconds: float | None
    read_rate: float | None

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(**dict(zip(TARGETS, map(or_null, values), strict=True)))
