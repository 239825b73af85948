"""What can be imported. A feature lists its kinds as `KINDS` in its `imports.py`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from app.accounts.roles import Role
from app.accounts.sites import Site
from app.base.database import Connection
from app.base.errors import NotFound
from app.base.features import feature_modules

Row = TypeVar("Row", bound=BaseModel)


@dataclass(frozen=True)
class ImportKind(Generic[Row]):
    name: str
    row: type[Row]
    """A field per column. An empty cell leaves its field unset."""
    store: Callable[[Connection, Site, Iterable[Row]], int]
    """Reads the rows once, to their end, and says how many it stored. It never commits."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names of columns, the preferred first: `{"id": "article", "url": "article"}`."""
    role: Role = Role.ADMIN
    """Who may upload it."""
    passes_over: Callable[[Mapping[str, Any]], bool] = lambda cells: False
    """Tells from its cells that a row is of another kind, and so no fault."""


def import_kinds() -> dict[str, ImportKind[Any]]:
    return {kind.name: kind for module in feature_modules("imports") for kind in module.KINDS}


def import_kind(name: str) -> ImportKind[Any]:
    kinds = import_kinds()
    if kind := kinds.get(name.lower().replace("_", "-")):
        return kind
    raise NotFound(f"{name[:50]!r} cannot be imported. Choose from: {', '.join(sorted(kinds))}.")
