"""Loads the pages' libraries once a browser has come, so that an idle server stays small."""

import asyncio
from importlib import import_module

from app.reports.engine import start_engine

# Imports hold the interpreter, which the page that is loading needs first.
DELAY_SECONDS = 0.3
LIBRARIES = ("scipy.sparse", "scipy.special", "scipy.stats")

_has_begun = False


async def preload() -> None:
    global _has_begun
    if not _has_begun:
        _has_begun = True
        await asyncio.sleep(DELAY_SECONDS)
        await asyncio.to_thread(_load)


def _load() -> None:
    start_engine()
    for name in LIBRARIES:
        import_module(name)
