"""Results for the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from app.links.training import Trained
from models_core.links.metrics import CUT_OFFS

if TYPE_CHECKING:
    from models_core.links.evaluation import Evaluation, Figures, Ranking

SEGMENTS = ("head", "torso", "tail")


def training_text(trained: Trained) -> str:
    return (
        f"Version {trained.version} is in service. It knows {trained.articles:,} articles, and "
        f"learnt from {trained.clicks:,} clicks on {trained.pages_with_clicks:,} of them."
    )


def evaluation_text(result: "Evaluation") -> str:
    served = result.served
    cold = result.baselines | result.feature_sets
    cold |= {"served, as a draft": result.served_as_draft, "served": served}
    by_traffic = {name: _cells(part) for name in SEGMENTS if (part := getattr(served, name))}
    added = {
        name: [f"{gain.ndcg[k]:+.3f}±{gain.margin[k]:.3f}" for k in CUT_OFFS]
        for name, gain in result.topics_add.items()
    }
    signals = {"random": [_number(result.baselines["random"].cumulative_precision[1]), "-"]} | {
        name: [_number(signal.accuracy), _number(signal.p_value)]
        for name, signal in result.naive_bayes.items()
    }
    suggestions = {
        f"{name}, {part}": [f"{figures.suggested:.1f}"]
        + [_number(share) for share in (figures.precision, figures.links, figures.clicks)]
        for name, recovery in result.suggestions.items()
        for part, figures in recovery
    }
    place_and_time = "No click has a country or a time."
    if audience := result.place_and_time:
        place_and_time = (
            f"Place and time change the log-likelihood of a click by {audience.gain:+.4f} "
            f"(p = {_number(audience.p_value)})."
        )
    ndcg = [f"nDCG@{k}" for k in CUT_OFFS]
    both = [*ndcg, *(f"P@{k}" for k in CUT_OFFS)]
    with_segments = [*both, *(f"{name}@10" for name in SEGMENTS)]
    return "\n\n".join(
        [
            f"{served.pages:,} held-out pages with {result.least_clicks} or more clicks, in "
            f"{result.folds} folds. P is cumulative precision.",
            _table("Cold", with_segments, _rows(cold)),
            _table("Served, cold", both, by_traffic),
            _table("With half of the page's clicks", with_segments, _rows(result.with_history)),
            _table("What topics add, with 95% margins", ndcg, added),
            _table("Naive Bayes, one group alone", ["P@1", "p"], signals),
            place_and_time,
            _table("Removed links", ["a page", "right", "links back", "clicks back"], suggestions),
        ]
    )


def _rows(rankings: Mapping[str, "Ranking"]) -> dict[str, list[str]]:
    return {
        name: _cells(ranking)
        + [_number(part.ndcg[10] if (part := getattr(ranking, s)) else None) for s in SEGMENTS]
        for name, ranking in rankings.items()
    }


def _cells(figures: "Figures") -> list[str]:
    return list(map(_number, (*figures.ndcg.values(), *figures.cumulative_precision.values())))


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _table(title: str, headings: Sequence[str], rows: Mapping[str, Iterable[str]]) -> str:
    lines = [[title, *headings]]
    lines += [[name.replace("_topics+", "+").replace("_", " "), *row] for name, row in rows.items()]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines
    )
