"""The docs' examples run as they stand, and their links lead somewhere."""

import csv
import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from app.accounts.roles import Role
from app.accounts.tokens import create_token
from app.demo.writing import write_pieces
from tests import ROOT
from tests.beacons import beacon, count
from tests.processes import serving, system_program

PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
# These install, need other hosts or take minutes. Other tests and the benchmarks cover them.
NOT_RUN = re.compile(r"docker|^make |pip install|benchmarks|DATABASE_URL|READGAUGE_[A-Z]", re.M)


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", text, flags=re.S), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def write_archive(folder):
    """The files of a newsroom that comes from another tool."""
    pieces = write_pieces(Random(0))[:40]
    tables = {
        "articles.csv": [
            piece.record.model_dump(include={"id", "url", "html"}) for piece in pieces
        ],
        "link-clicks.csv": [
            {"source": piece.record.id, "target": target, "clicks": len(target)}
            for piece in pieces
            for target in re.findall(r'href="/news/(.*?)"', piece.record.html)
        ],
        "history.csv": [
            {"id": piece.record.id, "views": 100, "read_rate": 0.5 + piece.traits["appeal"] / 8}
            for piece in pieces
        ],
    }
    for name, rows in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")])
def test_python_examples(page):
    code = "".join(examples(page, "python"))
    if code.startswith(">>>"):
        session = doctest.DocTestParser().get_doctest(code, {}, page, page, 0)
        assert doctest.DocTestRunner().run(session).failed == 0
    else:
        exec(compile(code, page, "exec"), {})


def test_shell_examples(conn, site, client, tmp_path):
    system_program("curl")
    count(site, *(beacon() for _ in range(60)))
    write_archive(tmp_path)
    for kind in ("articles", "link-clicks"):
        content = (tmp_path / f"{kind}.csv").read_bytes()
        client.post(f"/imports/{kind}", content=content).raise_for_status()
    with serving("--no-worker") as server:
        variables = os.environ | {
            "READGAUGE": server.url,
            "TOKEN": create_token(conn, site, Role.EDITOR),
            "ADMIN_TOKEN": create_token(conn, site, Role.ADMIN),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }
        for page in PAGES:
            script = "".join(code for code in examples(page, "sh") if not NOT_RUN.search(code))
            # The site that the other pages use is there already.
            script = script.replace("site add news.example", "site add another.example")
            write_archive(tmp_path)
            done = subprocess.run(
                ["sh", "-ec", script], cwd=tmp_path, env=variables, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{page}\n{done.stdout[-500:]}\n{done.stderr[-500:]}"

    merged = client.get("/articles/ferry-82").json()
    assert (merged["id"], merged["paragraphs"][1]) == ("storm-81", "Schools stay open.")
    labels = client.get("/articles/storm-81/labels").json()
    assert (labels["quality"], labels["headline"], len(labels["raters"])) == ("high", "low", 2)
    assert client.get("/site").json()["idle_seconds"] == 30
    assert client.get("/topics").json()["topics"]


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), (path, anchor)


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if f"]({page})" not in PAGES["README.md"]] == ["README.md"]
