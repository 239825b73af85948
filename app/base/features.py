"""Finds the modules by which a feature joins the service: its routes, commands, jobs and so on."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal

import app

Role = Literal["commands", "edit", "imports", "jobs", "merge", "routes", "tally"]


@cache
def feature_modules(role: Role) -> list[ModuleType]:
    """Every `app.<feature>.<role>`, in the order of the features' names."""
    names = (
        f"app.{feature.name}.{role}"
        for feature in pkgutil.iter_modules(app.__path__)
        if feature.ispkg and feature.name not in ("base", "migrations")
    )
    return [import_module(name) for name in names if find_spec(name)]
