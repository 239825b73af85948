"""The choice, at run time, of the kernel that was compiled for this processor."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from models_core.topics._portable import SUPPORTED

PATH_VARIABLE = "READGAUGE_VECTOR_PATH"


def available_paths() -> list[str]:
    """The vector paths that this processor can run, fastest first."""
    return [name for name, supported in SUPPORTED.items() if supported]


def kernel() -> ModuleType:
    """The fastest kernel, unless the environment names another."""
    return _load(os.environ.get(PATH_VARIABLE))


@cache
def _load(name: str | None) -> ModuleType:
    paths = available_paths()
    if name and name not in paths:
        raise ValueError(f"{PATH_VARIABLE} is {name!r}; this processor runs {', '.join(paths)}.")
    return import_module(f"models_core.topics._{name or paths[0]}")
