"""Runs the examples of the pages on articles, accounts and measures."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

from app.accounts.roles import Role
from app.accounts.tokens import create_token
from tests.processes import serving, system_program

DOCS = Path(__file__).parents[3] / "docs"


def test_the_shell_examples_work(conn, site, client, tmp_path):
    system_program("curl")
    pages = "".join(
        (DOCS / f"{name}.md").read_text() for name in ("articles", "accounts", "measures")
    )
    script = "".join(re.findall(r"```sh\n(.*?)```", pages, re.DOTALL))
    with serving("--no-worker") as server:
        variables = {
            "READGAUGE": server.url,
            "TOKEN": create_token(conn, site, Role.EDITOR),
            "ADMIN_TOKEN": create_token(conn, site, Role.ADMIN),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }
        subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=os.environ | variables, check=True)
    merged = client.get("/articles/ferry-82").json()
    assert (merged["id"], merged["paragraphs"][1]) == ("storm-81", "Schools stay open.")
    assert client.get("/site").json()["idle_seconds"] == 30


def test_the_python_example_works():
    result = doctest.testfile(str(DOCS / "measures.md"), module_relative=False)
    assert result.attempted and not result.failed
