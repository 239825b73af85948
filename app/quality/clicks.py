"""Click rates by quality, position, topic interest and the quality of the item before."""

from collections.abc import Mapping
from datetime import date
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.quality.cells import Cells, articles_of_targets, imported_sums, teaser_cells
from app.quality.interest import INTERESTS, Interest, interest_levels
from app.quality.labels import qualities
from app.quality.period import ALL_TIME, Period
from app.quality.readings import Readings, quality_of
from app.quality.samples import sample_imported
from app.quality.teasers import LISTED_TEASER, Surface
from models_core.intervals import wilson_interval
from models_core.preference.readings import Flags, Floats
from models_core.preference.significance import Contrast, contrast

SAMPLED_LISTS = 2000


class ClickRate(BaseModel):
    impressions: int
    clicks: int
    rate: float | None
    interval: tuple[float, float] | None

    @classmethod
    def of(cls, impressions: float, clicks: float) -> "ClickRate":
        return cls(
            impressions=int(impressions),
            clicks=int(clicks),
            rate=clicks / impressions if impressions else None,
            interval=wilson_interval(clicks, impressions),
        )


class RatesByQuality(BaseModel):
    all: ClickRate = Field(description="Articles without a label included.")
    low: ClickRate
    high: ClickRate


class PositionRates(RatesByQuality):
    surface: Literal["list_page", "article", "imported"] = Field(description="Where the list is.")
    position: int = Field(description="100 also stands for all later ones.")


class ClickAnalysis(BaseModel):
    by_quality: RatesByQuality
    test: Contrast
    corrected_for_position: dict[Literal["low", "high"], float | None] = Field(
        description="The rates that the two would have if they had stood in the same positions."
    )
    by_position: list[PositionRates]
    by_topic_interest: dict[Interest, RatesByQuality] = Field(
        description="Of imported readings: nobody is asked about a teaser that they passed over."
    )
    by_previous_quality: dict[Literal["low", "high"], RatesByQuality] = Field(
        description=f"Tracked lists are a sample of at most {SAMPLED_LISTS}."
    )
    sampled: bool = Field(
        description="Whether earlier days were left out, or the last two tables read only some of "
        "the imported readers."
    )
    since: date | None = Field(description="If so, the first day in `all`.")


def analyse_clicks(conn: Connection, site: Site, period: Period = ALL_TIME) -> ClickAnalysis:
    known = qualities(conn, site)
    imported, sampled = sample_imported(conn, site, period)
    sums = imported_sums(conn, site, period)
    everything = labelled = teaser_cells(conn, site, period, imported=sums)
    if everything.since:
        labelled = teaser_cells(conn, site, period, articles=list(known), imported=sums)
    quality = quality_of(labelled.article, known)

    def rates(of_all: Flags, of_labelled: Flags) -> RatesByQuality:
        return RatesByQuality(
            all=_sum(everything, of_all),
            low=_sum(labelled, of_labelled & (quality == 0)),
            high=_sum(labelled, of_labelled & (quality == 1)),
        )

    def at(cells: Cells, surface: float, position: float) -> Flags:
        return (cells.surface == surface) & (cells.position == position)

    overall = rates(everything.impressions > 0, labelled.impressions > 0)
    places = sorted(
        set(zip(everything.surface.tolist(), everything.position.tolist(), strict=True))
    )
    interest = interest_levels(imported)
    clicked, own, previous = np.hstack(
        [_imported_pairs(imported), _tracked_pairs(conn, site, period, known)]
    )
    return ClickAnalysis(
        by_quality=overall,
        test=_test(overall),
        corrected_for_position={
            "low": _corrected(labelled, quality, 0),
            "high": _corrected(labelled, quality, 1),
        },
        by_position=[
            PositionRates.model_validate(
                dict(rates(at(everything, surface, position), at(labelled, surface, position)))
                | {"surface": Surface(int(surface)).name.lower(), "position": position}
            )
            for surface, position in places
            if position
        ],
        by_topic_interest={
            name: _rates(imported["clicked"], imported["quality"], interest == level)
            for level, name in enumerate(INTERESTS)
        },
        by_previous_quality={
            "low": _rates(clicked, own, previous == 0),
            "high": _rates(clicked, own, previous == 1),
        },
        sampled=sampled or everything.since is not None,
        since=everything.since,
    )


def _sum(cells: Cells, chosen: Flags) -> ClickRate:
    return ClickRate.of(cells.impressions[chosen].sum(), cells.clicks[chosen].sum())


def _rates(clicked: Floats, quality: Floats, chosen: Flags) -> RatesByQuality:
    every, low, high = (
        ClickRate.of(rows.sum(), clicked[rows].sum())
        for rows in (chosen, chosen & (quality == 0), chosen & (quality == 1))
    )
    return RatesByQuality(all=every, low=low, high=high)


def _test(rates: RatesByQuality) -> Contrast:
    counts = [[rate.impressions - rate.clicks, rate.clicks] for rate in (rates.low, rates.high)]
    return contrast(np.array([0.0, 1, 0, 1]), np.array([0.0, 0, 1, 1]), np.ravel(counts) * 1.0)


def _corrected(cells: Cells, quality: Floats, level: int) -> float | None:
    """Clicks over expected clicks, times the expected rate of all labelled teasers."""
    chosen, labelled = quality == level, ~np.isnan(quality)
    if not chosen.any():
        return None
    usual = cells.expected[labelled].sum() / cells.impressions[labelled].sum()
    expected = cells.expected[chosen].sum()
    return min(float(usual * cells.clicks[chosen].sum() / expected), 1) if expected else 0.0


def _pairs(lists: list[Floats], position: Floats, clicked: Floats, quality: Floats) -> Floats:
    """Clicked, quality and the quality just before, for each teaser whose neighbour was seen."""
    order = np.lexsort([position, *lists])
    follows = np.diff(position[order]) == 1
    for names in lists:
        follows &= np.diff(names[order]) == 0
    these, before = order[1:][follows], order[:-1][follows]
    return np.array([clicked[these], quality[these], quality[before]], float)


def _imported_pairs(rows: Readings) -> Floats:
    return _pairs(
        [rows["reader"], rows["list"]], rows["position"], rows["clicked"], rows["quality"]
    )


def _tracked_pairs(
    conn: Connection, site: Site, period: Period, known: Mapping[int, bool]
) -> Floats:
    rows = conn.execute(
        """SELECT teasers FROM teaser_lists
           WHERE site_id = %(site)s AND day BETWEEN %(first)s AND %(last)s
           ORDER BY slot, day LIMIT %(limit)s""",
        period.values(site) | {"limit": SAMPLED_LISTS if known else 0},
        binary=True,
    )
    lists = [row.teasers for row in rows]
    teasers = np.frombuffer(b"".join(lists), LISTED_TEASER)
    lengths = np.array([len(packed) // LISTED_TEASER.itemsize for packed in lists], int)
    quality = quality_of(articles_of_targets(conn, site, teasers["target"]), known)
    numbers = np.repeat(np.arange(len(lists), dtype=float), lengths)
    return _pairs([numbers], teasers["position"], teasers["clicked"], quality)
