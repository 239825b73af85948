"""Table 1 of Lagun and Lalmas: how each level of engagement spends its time."""

from typing import Any

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.adding import add_up
from app.reports.figures import Reply, known
from app.reports.layouts import LEVEL_MEASURES, LEVEL_SUMS
from app.reports.query import Query, names_of
from app.reports.selection import select
from models_core.reading import Level
from models_core.statistics import Moments, anova


class Estimate(Reply):
    mean: float | None
    standard_error: float | None


class Anova(Reply):
    f: float
    p: float


class MeasureByLevel(Reply):
    levels: dict[str, Estimate]
    anova: Anova | None = Field(description="Null without two levels whose values vary.")


class LevelTable(Reply):
    views: dict[str, int]
    measures: dict[str, MeasureByLevel] = Field(
        description="A region's share is its part of the three regions' time."
    )


def level_table(conn: Connection, site: Site, query: Query) -> LevelTable:
    found = add_up(conn, select(conn, site, query), ["level"], LEVEL_SUMS)
    sums = found.regrouped(found.keys["level"], len(Level))
    return LevelTable(
        views=_by_level(sums["views"].astype(np.int64).tolist()),
        measures={
            name: _measure(Moments(sums["views"], sums[f"{name}_1"], sums[f"{name}_2"]))
            for name in LEVEL_MEASURES
        },
    )


def _measure(moments: Moments) -> MeasureByLevel:
    estimates = zip(known(moments.means), known(moments.standard_errors), strict=True)
    test = anova(moments)
    return MeasureByLevel(
        levels=_by_level([Estimate(mean=mean, standard_error=error) for mean, error in estimates]),
        anova=Anova(f=test[0], p=test[1]) if test else None,
    )


def _by_level(values: list[Any]) -> dict[str, Any]:
    return dict(zip(names_of(Level), values, strict=True))
