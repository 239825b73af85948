"""Scores as tables on the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from app.quality.evaluation import Evaluation, Figure
from app.quality.served import Standings

BASELINE_NAMES = {"click": "Like: any click", "thirty_seconds": "Like: 30 seconds or more"}


def print_standings(standings: Standings) -> None:
    _print_table(["Served model", "AUC", "Brier", "Of a constant"], _model_rows(standings))
    _print_notices(standings)


def print_evaluation(evaluation: Evaluation) -> None:
    basis, behaviours = evaluation.basis, evaluation.behaviours.items()
    sample = "A sample of " if basis.sampled else ""
    print(f"{sample}{basis.tracked:,} tracked and {basis.imported:,} imported readings.")
    print("In brackets: the figures of Lu et al. (2019).")
    _print_table(
        ["Click rate", "Low quality", "High quality"],
        [["", *(_beside(rate, 4) for rate in evaluation.click_rates.values())]],
    )
    _print_table(
        ["Quality on preference", *map(_words, evaluation.cohens_d)],
        [["Cohen's d", *map(_beside, evaluation.cohens_d.values())]],
    )
    _print_table(
        ["Behaviour", "AUC, PB", "AUC, PBQ", "p", "Cohen's d"],
        [
            [_words(name), _beside(row.pb), _beside(row.pbq), _number(row.p), _number(row.cohens_d)]
            for name, row in behaviours
        ],
    )
    _print_table(
        ["Behaviour", "D point", "D pair", "D pair, perceived", "D pair, title"],
        [
            [
                *(_words(name), _beside(row.d_point), _beside(row.d_pair)),
                *(_beside(row.d_pair_perceived_quality), _beside(row.d_pair_title_consistency)),
            ]
            for name, row in behaviours
        ],
    )
    _print_table(
        ["Model", "AUC", "Brier", "Of a constant"],
        [
            *([BASELINE_NAMES[name], _number(b.auc)] for name, b in evaluation.baselines.items()),
            ["Like: the paper's best", f"({evaluation.best_auc_of_paper:.3f})"],
            *_model_rows(evaluation.served),
        ],
    )
    _print_notices(evaluation.served)


def _model_rows(standings: Standings) -> list[list[str]]:
    rows: list[tuple[str, *tuple[float | None, ...]]] = []
    if like := standings.like:
        rows += [
            (
                f"Like: combined, {like.readings:,} answers",
                like.auc,
                like.brier,
                like.brier_of_constant,
            ),
            ("  for articles without a label", like.auc_without_quality),
            ("  for new readers", like.auc_new_readers),
        ]
    if quality := standings.quality:
        name = f"Quality: {quality.articles:,} articles"
        rows += [
            (name, quality.auc, quality.brier, quality.brier_of_constant),
            ("  from one reading", quality.auc_one_reading),
        ]
    return [[name, *map(_number, figures)] for name, *figures in rows]


def _print_notices(standings: Standings) -> None:
    for notice in standings.notices:
        print(notice)


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(width=100).print(table)


def _beside(figure: Figure, digits: int = 3) -> str:
    return f"{_number(figure.ours, digits)} ({figure.paper:.{digits}f})"


def _number(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()
