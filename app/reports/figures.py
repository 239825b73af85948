"""The figures that reports give of any group of views."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from app.pageviews.engagement import LevelShare
from models_core.reading.totals import PARTS

Row = Mapping[str, float]


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Rate(LevelShare):
    usual: float | None = Field(
        default=None,
        description="For this length and kind of page and this mix of devices and sources.",
    )


class LevelRates(Reply):
    bounce: Rate
    shallow: Rate
    deep: Rate
    complete: Rate


class Figures(Reply):
    page_views: int = Field(description="Every ended view, of any page.")
    views: int = Field(description="Those of articles, which all the other figures are about.")
    paywalled_views: int = Field(description="Not among `views`, unless asked for.")
    reading_seconds: float = Field(description="All dwell, added up.")
    dwell_seconds: float | None
    engaged_seconds: float | None
    read_share: float | None
    reading_ratio: float | None
    levels: LevelRates
    read_rate: Rate
    finish_rate: Rate
    recirculation: Rate = Field(description="Of the views whose reader is known.")

    @classmethod
    def of(cls, row: Row) -> Self:
        """From a row of the basic sums, with or without the usual ones."""
        views = int(row["views"])
        hits = _outcomes(row, "")
        usual = _outcomes(row, "usual_") if "usual_read" in row else {}

        def rate(name: str) -> Rate:
            found = Rate.of(int(hits[name]), views)
            found.usual = mean(usual[name], views) if usual else None
            return found

        return cls(
            page_views=int(row["page_views"]),
            views=views,
            paywalled_views=int(row["paywalled_views"]),
            reading_seconds=row["dwell_ms"] / 1000,
            dwell_seconds=mean(row["dwell_ms"] / 1000, views),
            engaged_seconds=mean(row["engaged_ms"] / 1000, views),
            read_share=mean(row["read_share"] / PARTS, views),
            reading_ratio=mean(row["reading_ratio"] / PARTS, views),
            levels=LevelRates(**{name: rate(name) for name in LevelRates.model_fields}),
            read_rate=rate("read"),
            finish_rate=rate("finished"),
            recirculation=Rate.of(int(row["went_on"]), int(row["followed"])),
        )


def mean(total: float, count: float) -> float | None:
    return total / count if count else None


def known(values: NDArray[Any]) -> list[float | None]:
    return np.where(np.isnan(values), np.array(None), values).tolist()


def _outcomes(row: Row, prefix: str) -> dict[str, float]:
    shallow, read, complete, finished = (
        row[prefix + name] for name in ("shallow", "read", "complete", "finished")
    )
    return {
        "bounce": max(0, row["views"] - shallow - read),
        "shallow": shallow,
        "deep": read - complete,
        "complete": complete,
        "read": read,
        "finished": finished,
    }
