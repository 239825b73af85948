import json

import pytest

from tests.models_core.engagement.simulated import simulate


@pytest.fixture
def run(command, site):
    """`run("train", "engagement")` runs a command on the site."""
    return lambda *arguments: command(*arguments, "--site", site.domain)


@pytest.fixture
def load(run, tmp_path):
    """Imports rows as articles and as history, or as the given kinds."""

    def load_rows(rows, kinds=("articles", "history")):
        path = tmp_path / "rows.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        for kind in kinds:
            run("import", kind, path)
        return rows

    return load_rows


@pytest.fixture
def trained(load, run):
    """The rows of a simulated site whose model is in service."""
    rows = load(simulate(100))
    run("train", "engagement")
    return rows
