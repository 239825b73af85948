"""Runs the examples of the pages on imports and on quality."""

import os
import re
import subprocess
import sys
from pathlib import Path

from sklearn.metrics import roc_auc_score

from app.accounts.roles import Role
from app.accounts.tokens import create_token
from tests.processes import serving, system_program

DOCS = Path(__file__).parents[3] / "docs"


def examples(language):
    pages = (DOCS / "imports.md").read_text() + (DOCS / "models/quality.md").read_text()
    return "".join(re.findall(rf"```{language}\n(.*?)```", pages, re.DOTALL))


def test_the_shell_examples_work(conn, site, get, tmp_path):
    system_program("curl")
    with serving("--no-worker") as server:
        variables = os.environ | {
            "READGAUGE": server.url,
            "TOKEN": create_token(conn, site, Role.EDITOR),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }
        subprocess.run(["sh", "-ec", examples("sh")], cwd=tmp_path, env=variables, check=True)
    history = conn.execute("SELECT views, read_rate FROM article_history ORDER BY views")
    assert history.fetchall() == [(310, 0.61), (1250, 0.425)]
    labels = get("/articles/storm-81/labels")
    assert (labels["quality"], labels["headline"], len(labels["raters"])) == ("high", "low", 2)


def test_the_python_example_works():
    exec(examples("python"), names := {})
    model = names["PreferenceModel"]().fit(names["X"], names["liked"])
    assert roc_auc_score(names["liked"], model.predict_proba(names["X"])[:, 1]) > 0.7
