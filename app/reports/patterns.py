"""A site's reading patterns: training them, and their mix in any slice of views."""

import io
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from pydantic import Field, TypeAdapter

from app.accounts.sites import Site
from app.base.database import Connection
from app.base.errors import NotEnoughData
from app.reports.figures import Reply, mean
from app.reports.pattern_names import name_of, pattern_names
from app.reports.query import Query, names_of
from app.reports.sampling import SampleSize, sample_rows, sample_traces
from app.reports.selection import Selection, select
from app.training import cluster, store
from models_core.reading import Traces
from models_core.reading.areas import Area, area_sequences
from models_core.reading.measures import counted_time

KIND = "patterns"
FEWEST_VIEWS = 50
MOST_VIEWS = 100_000
BATCH_VIEWS = 10_000
CANDIDATES = range(1, 9)


class TypicalSequence(Reply):
    areas: list[str]
    probability: float


class Pattern(Reply):
    name: str
    weight: float = Field(description="Its share of the views that the model was trained on.")
    share: float | None = Field(
        default=None, description="Its share of the views that pass the filters."
    )
    transitions: dict[str, dict[str, float]] = Field(
        description="From `start` or an area, to an area or `leave`."
    )
    typical: list[TypicalSequence]


class Patterns(Reply):
    version: int | None = Field(description="Null until a model has been trained.")
    trained_at: datetime | None
    held_out: dict[int, float] = Field(description="Log-likelihood a view, by number of patterns.")
    sample: SampleSize | None
    patterns: list[Pattern]


@dataclass(frozen=True)
class Model:
    patterns: list[Pattern]
    log_weights: Any
    log_moves: Any


def reading_patterns(conn: Connection, site: Site, query: Query) -> Patterns:
    selection = select(conn, site, query)
    served = store.in_service(conn, site, KIND, _load)
    if served is None:
        return Patterns(version=None, trained_at=None, held_out={}, sample=None, patterns=[])
    from models_core.patterns.em import Chains
    from models_core.patterns.steps import count_steps

    model, sample = served.model, sample_traces(conn, selection)
    steps, _ = count_steps(area_sequences(sample.traces, sample.measures.stop_ms), None, len(Area))
    views = Chains(model.log_weights, model.log_moves).explain(steps)[1] @ steps.weights
    return Patterns(
        version=served.version,
        trained_at=served.trained_at,
        held_out=served.scores["held_out"],
        sample=sample.size,
        patterns=[
            pattern.model_copy(update={"share": mean(count, len(sample.traces))})
            for pattern, count in zip(model.patterns, views.tolist(), strict=True)
        ],
    )


def train_patterns(conn: Connection, site: Site) -> list[Pattern]:
    """Fit on a sample of the last 90 days that had views, and put the model in service."""
    from models_core import MarkovMixture

    seen = _recent_sequences(conn, site)
    if seen.total() < FEWEST_VIEWS:
        raise NotEnoughData(
            f"Reading patterns need {FEWEST_VIEWS} ended views of articles; {site.domain} has "
            f"{seen.total()}. Put the snippet on the site and let readers come."
        )
    sequences, counts = zip(*sorted(seen.items()), strict=True)
    with cluster.parallel():
        mixture = MarkovMixture(CANDIDATES, n_states=len(Area))
        mixture.fit(sequences, sample_weight=counts)
    ways: list[Counter[str]] = [Counter() for _ in mixture.weights_]
    for sequence, posterior in zip(sequences, mixture.predict_proba(sequences), strict=True):
        for of_pattern, chance in zip(ways, posterior, strict=True):
            of_pattern[name_of(sequence)] += chance * seen[sequence]
    patterns = [_describe(mixture, *numbered) for numbered in enumerate(pattern_names(ways))]
    chains = io.BytesIO()
    np.savez(chains, **vars(mixture.chains_))
    files = {
        "patterns.json": TypeAdapter(list[Pattern]).dump_json(patterns),
        "chains.npz": chains.getvalue(),
    }
    scores = {"views": seen.total(), "patterns": len(patterns), "held_out": mixture.held_out_}
    store.publish(conn, site, KIND, files, scores, in_service=True)
    return patterns


def _recent_sequences(conn: Connection, site: Site) -> Counter[tuple[int, ...]]:
    rows, _ = sample_rows(conn, Selection(site, Query()).recent(conn), MOST_VIEWS)
    seen: Counter[tuple[int, ...]] = Counter()
    for start in range(0, len(rows), BATCH_VIEWS):
        traces = Traces.unpack(trace for trace, _ in rows[start : start + BATCH_VIEWS])
        seen.update(area_sequences(traces, counted_time(traces, site.thresholds.idle_seconds)))
    return seen


def _describe(mixture: Any, component: int, name: str) -> Pattern:
    areas = names_of(Area)
    moves = np.exp(mixture.chains_.log_moves[component]).tolist()
    return Pattern(
        name=name,
        weight=mixture.weights_[component],
        transitions={
            source: dict(zip([*areas, "leave"], row, strict=True))
            for source, row in zip([*areas, "start"], moves, strict=True)
        },
        typical=[
            TypicalSequence(areas=[areas[area] for area in sequence], probability=probability)
            for sequence, probability in mixture.typical_sequences(component)
        ],
    )


def _load(files: dict[str, bytes]) -> Model:
    patterns = TypeAdapter(list[Pattern]).validate_json(files["patterns.json"])
    return Model(patterns, **np.load(io.BytesIO(files["chains.npz"])))
