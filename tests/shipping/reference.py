"""Writes the reference pages from the code. Run it with `make docs`."""

from collections import defaultdict
from enum import Enum

import typer.main

from app.base.cli import cli
from app.base.features import feature_modules
from app.base.settings import Settings, variable_of
from app.server.api import create_api
from tests import ROOT

DOCS = ROOT / "docs"
NOTICE = "<!-- Generated from the code by `make docs`. -->"


def row(*cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def shown(default):
    if isinstance(default, Enum):
        default = default.value
    if isinstance(default, bool):
        default = str(default).lower()
    return "" if default in (None, "", [], ()) else f"`{default}`"


def settings_page():
    lines = [
        "# Settings",
        "",
        NOTICE,
        "",
        "Settings are environment variables. An empty one counts as unset, and lists are separated",
        "by commas. A site's own settings are changed with [commands](commands.md), by REST or in",
        "the dashboard.",
        "",
        row("Variable", "Default", "Meaning"),
        "|---|---|---|",
    ]
    for name, field in Settings.model_fields.items():
        lines.append(row(f"`{variable_of(name)}`", shown(field.default), field.description))
    return "\n".join(lines) + "\n"


def commands(command, path):
    if hasattr(command, "commands"):
        for name, member in sorted(command.commands.items()):
            yield from commands(member, f"{path} {name}")
    elif not command.hidden:
        yield path, command


def command_section(path, command):
    context = typer.Context(command, info_name=path)
    lines = ["", f"## {path.removeprefix('readgauge ')}", "", command.help.strip(), ""]
    lines += ["```", " ".join([path, *command.collect_usage_pieces(context)]), "```"]
    rows = []
    for parameter in command.params:
        if parameter.param_type_name == "option" or parameter.help:
            is_flag = getattr(parameter, "is_flag", False)
            default = "required" if parameter.required else shown(parameter.default)
            usage = parameter.get_help_record(context)[0]
            rows.append(row(f"`{usage}`", "" if is_flag else default, parameter.help or ""))
    if rows:
        lines += ["", row("Parameter", "Default", "Meaning"), "|---|---|---|", *rows]
    return lines


def commands_page():
    feature_modules("commands")
    lines = [
        "# Commands",
        "",
        NOTICE,
        "",
        "Every command works whether or not `serve` is running, and finds its database by the",
        "[settings](settings.md). Results go to stdout; logs and errors go to stderr.",
    ]
    for path, command in commands(typer.main.get_command(cli), "readgauge"):
        lines += command_section(path, command)
    return "\n".join(lines) + "\n"


def routes_page():
    by_tag = defaultdict(list)
    for path, operations in create_api().openapi()["paths"].items():
        for method, operation in operations.items():
            [tag] = operation["tags"]
            by_tag[tag].append(row(f"`{method.upper()} {path}`", operation["summary"]))
    lines = ["# Routes", "", NOTICE, "", "[REST](rest.md) has the conventions and examples."]
    for tag, rows in by_tag.items():
        lines += ["", f"## {tag}", "", row("Route", "Summary"), "|---|---|", *rows]
    return "\n".join(lines) + "\n"


PAGES = {"settings.md": settings_page, "commands.md": commands_page, "routes.md": routes_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), encoding="utf-8")
