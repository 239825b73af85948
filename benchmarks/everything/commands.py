"""Times each command, as a process from start to end."""

import os
from collections.abc import Collection
from pathlib import Path

from app.base.database import transaction
from app.base.job_recovery import running_workers
from app.pageviews.worker import drain
from app.transfer.kinds import import_kinds
from benchmarks.commands import run_command
from benchmarks.everything.site import READER
from benchmarks.everything.tables import print_heading, print_row
from benchmarks.load.installation import readgauge, serving
from benchmarks.load.meters import Cpu
from benchmarks.load.traffic import DOMAIN
from tests.processes import wait_for

COLUMNS = ("wall", "CPU", "PG CPU", "peak MB")
SITE = f"--site {DOMAIN}"
PREPARING = [
    *(f"import {kind} {{folder}}/{kind} {SITE}" for kind in import_kinds()),
    *(f"train {kind} {SITE}" for kind in ("engagement", "patterns", "quality", "links")),
    *(f"evaluate {kind} {SITE}" for kind in ("engagement", "quality", "links")),
]
"""Routes and pages need what these store."""
WHILE_SERVING = ["doctor", "worker --check"]
OTHERS = [
    "--help",
    *(f"export {kind} {SITE}" for kind in ("articles", "views", "feedback")),
    "site add other.example",
    "site list",
    f"site retention {DOMAIN} --traces 13",
    f"token create {SITE}",
    f"user add editor@{DOMAIN} {SITE}",
    f"reader export {READER} {SITE}",
    "backup {folder}/backup",
    f"reader erase {READER} {SITE}",
    f"site set {DOMAIN} --bounce-seconds 12",
    f"recompute {SITE}",
    f"site delete {DOMAIN} --yes",
    "restore {folder}/backup --force",
]
LONG = (
    *("evaluate engagement", "evaluate links", "export views", "export feedback"),
    *("backup", "recompute", "site delete", "restore"),
)
"""On the tenfold site, these take longer than all the rest."""
LEFT_OUT = {
    "demo": "it has a site of its own",
    "serve": "its start is timed with the pages, its collecting by benchmarks.load",
    "worker": "its counting is timed by benchmarks.load",
}


def name_of(line: str) -> str:
    first, *rest = line.split()
    return " ".join(
        [first, *(word for word in rest[:1] if word not in ("--site", "{folder}/backup"))]
    )


def time_preparing(folder: Path, skipped: Collection[str]) -> None:
    print_heading("Imports and models, in s", *COLUMNS)
    _time_each(PREPARING, folder, skipped)


def time_others(folder: Path, skipped: Collection[str]) -> None:
    print_heading("Other commands, in s", *COLUMNS)
    drain()
    with serving():
        wait_for(_has_worker)
        _time_each(WHILE_SERVING, folder)
    _time_each(OTHERS, folder, skipped)


def _has_worker() -> bool:
    with transaction() as conn:
        return bool(running_workers(conn))


def _time_each(lines: list[str], folder: Path, skipped: Collection[str] = ()) -> None:
    for line in lines:
        if name_of(line) in skipped:
            continue
        cpu = Cpu(os.getpid())
        cost = run_command(readgauge(*(word.format(folder=folder) for word in line.split())))
        times = (cost.seconds, cost.cpu_seconds, cpu.used()["PostgreSQL"])
        print_row(name_of(line), *times, cost.megabytes, places=2)
