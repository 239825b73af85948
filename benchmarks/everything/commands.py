"""Times each command, as a process from start to end."""

import os
from pathlib import Path

from app.transfer.kinds import import_kinds
from benchmarks.commands import run_command
from benchmarks.everything.site import READER
from benchmarks.everything.tables import print_heading, print_row
from benchmarks.load.installation import readgauge, serving
from benchmarks.load.meters import Cpu
from benchmarks.load.traffic import DOMAIN

COLUMNS = ("wall", "CPU", "PG CPU", "peak MB")
SITE = f"--site {DOMAIN}"
PREPARING = [
    *(f"import {kind} {{folder}}/{kind} {SITE}" for kind in import_kinds()),
    *(f"train {kind} {SITE}" for kind in ("engagement", "patterns", "quality", "links")),
]
"""Routes and pages need what these store."""
WHILE_SERVING = ["doctor"]
OTHERS = [
    "--help",
    *(f"evaluate {kind} {SITE}" for kind in ("engagement", "quality", "links")),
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
LEFT_OUT = {
    "demo": "it has a site of its own",
    "serve": "its start is timed with the pages, its collecting by benchmarks.load",
    "worker": "timed by benchmarks.load",
}


def name_of(line: str) -> str:
    first, *rest = line.split()
    return " ".join([first, *(word for word in rest[:1] if word[0].isalpha())])


def time_preparing(folder: Path) -> None:
    print_heading("Imports and training, in s", *COLUMNS)
    _time_each(PREPARING, folder)


def time_others(folder: Path) -> None:
    print_heading("Other commands, in s", *COLUMNS)
    with serving():
        _time_each(WHILE_SERVING, folder)
    _time_each(OTHERS, folder)


def _time_each(lines: list[str], folder: Path) -> None:
    for line in lines:
        cpu = Cpu(os.getpid())
        cost = run_command(readgauge(*(word.format(folder=folder) for word in line.split())))
        times = (cost.seconds, cost.cpu_seconds, cpu.used()["PostgreSQL"])
        print_row(name_of(line), *times, cost.megabytes, places=2)
