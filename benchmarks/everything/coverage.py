"""Finds what the product offers and this benchmark does not know."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

import models_core
from app.base.cli import cli
from app.base.features import feature_modules
from benchmarks.everything import commands, estimators, routes


def untimed() -> list[str]:
    """Commands, routes and estimators that are neither timed nor listed as left out."""
    feature_modules("commands")
    lines = [*commands.PREPARING, *commands.WHILE_SERVING, *commands.OTHERS, *commands.LEFT_OUT]
    known = routes.REQUESTS.keys() | routes.LEFT_OUT.keys()
    return [
        *(
            name
            for name in _names(get_command(cli))
            if not any(f"{line} ".startswith(f"{name} ") for line in lines)
        ),
        *(route for route in routes.all_routes() if route[:4] != "GET " and route not in known),
        *(name for name in models_core.__all__ if name not in estimators.CALLS),
    ]


def _names(command: Any, *path: str) -> Iterator[str]:
    if not hasattr(command, "commands"):
        yield " ".join(path)
    for name, child in getattr(command, "commands", {}).items():
        yield from _names(child, *path, name)
