"""Scores as tables for the terminal."""

from collections.abc import Mapping

from app.prediction.evaluation import Correlation, Evaluation, Score
from app.prediction.training import Trained

HEADINGS = {
    "dwell_seconds": "Dwell",
    "bounce": "Bounce",
    "shallow": "Shallow",
    "deep": "Deep",
    "complete": "Complete",
    "read_rate": "Read rate",
}


def evaluation_text(evaluation: Evaluation) -> str:
    tables = {
        f"Pearson r, ten folds of {evaluation.articles:,} articles": evaluation,
        "Pearson r, the newest fifth predicted from the rest": evaluation.by_time,
    }
    return "\n\n".join(
        f"{title}\n{_table(table.served, table.feature_sets)}" for title, table in tables.items()
    )


def training_text(trained: Trained) -> str:
    name = f"Version {trained.version}, trained on {trained.articles:,} articles,"
    result = f"{name} is in service."
    if trained.refusal:
        result = f"{name} was not put in service. {trained.refusal} To use it anyway, add --force."
    return f"Pearson r, ten folds\n{_table(trained.scores, {})}\n\n{result}"


def _table(served: Mapping[str, Score], others: Mapping[str, Mapping[str, Correlation]]) -> str:
    targets = [target for target in HEADINGS if served[target].articles]
    rows = {"": [HEADINGS[target] for target in targets]}
    for name, row in others.items():
        if any(row[target].pearson is not None for target in targets):
            rows[name] = [_cell(row[target].pearson, ".3f") for target in targets]
    rows["Served model"] = [_cell(served[target].pearson, ".3f") for target in targets]
    rows["Its 90% intervals cover"] = [_cell(served[target].coverage, ".0%") for target in targets]
    rows["Articles"] = [f"{served[target].articles:,}" for target in targets]
    width = max(map(len, rows))
    return "\n".join(
        name.ljust(width) + "".join(cell.rjust(10) for cell in cells)
        for name, cells in rows.items()
    )


def _cell(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
