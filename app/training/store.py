"""Versions of each site's trained models, and the one of each kind that is in service."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar
from uuid import UUID

from pydantic import BaseModel
from pydantic_core import to_json

from app.accounts.sites import Site
from app.base.database import Connection, one

Model = TypeVar("Model")

KEPT_VERSIONS = 20
CACHED_MODELS = 16
ON_DEMAND = "on-demand/"
"""Begins the name of a file that is not loaded with its model, but by `read_file`."""


@dataclass(frozen=True)
class Served(Generic[Model]):
    version: int
    model: Model
    scores: dict[str, Any]
    trained_at: datetime


class ModelVersion(BaseModel):
    kind: str
    version: int
    trained_at: datetime
    in_service: bool
    scores: dict[str, Any]


_cache: OrderedDict[tuple[int, str, object], tuple[UUID, Served[Any]]] = OrderedDict()
_cache_lock = threading.Lock()


def publish(
    conn: Connection,
    site: Site,
    kind: str,
    files: Mapping[str, bytes],
    scores: Mapping[str, Any],
    *,
    in_service: bool,
) -> int:
    """Record a new version and give its number. Only the version in service keeps its files."""
    names = {"site": site.id, "kind": kind}
    with conn.transaction():
        # The counter's row lock makes two trainings publish in turn.
        version = one(
            conn,
            """INSERT INTO trainings (site_id, kind, last_version) VALUES (%(site)s, %(kind)s, 1)
               ON CONFLICT (site_id, kind) DO UPDATE SET last_version = trainings.last_version + 1
               RETURNING last_version""",
            names,
        ).last_version
        if in_service:
            conn.execute(
                """WITH retired AS (
                       UPDATE models SET in_service = false
                       WHERE site_id = %(site)s AND kind = %(kind)s AND in_service RETURNING id)
                   DELETE FROM model_files WHERE model_id IN (SELECT id FROM retired)""",
                names,
            )
        model_id = one(
            conn,
            """INSERT INTO models (site_id, kind, version, in_service, scores)
               VALUES (%s, %s, %s, %s, %s::jsonb) RETURNING id""",
            [site.id, kind, version, in_service, to_json(scores, inf_nan_mode="null").decode()],
        ).id
        for name, content in files.items() if in_service else ():
            conn.execute("INSERT INTO model_files VALUES (%s, %s, %b)", [model_id, name, content])
        conn.execute(
            """DELETE FROM models WHERE site_id = %(site)s AND kind = %(kind)s
               AND NOT in_service AND version <= %(last_dropped)s""",
            names | {"last_dropped": version - KEPT_VERSIONS},
        )
    return version


def in_service(
    conn: Connection, site: Site, kind: str, load: Callable[[dict[str, bytes]], Model]
) -> Served[Model] | None:
    """The model in service. `load` (no lambda: it is a cache key) runs once for each version."""
    current = conn.execute(
        "SELECT id FROM models WHERE site_id = %s AND kind = %s AND in_service", [site.id, kind]
    ).fetchone()
    if current is None:
        return None
    key = (site.id, kind, load)
    with _cache_lock:
        if key in _cache and _cache[key][0] == current.id:
            _cache.move_to_end(key)
            return _cache[key][1]
    # One statement, so that a version published meanwhile is read whole or not at all.
    rows = conn.execute(
        """SELECT id, version, scores, trained_at, name, content
           FROM models LEFT JOIN model_files ON model_id = id AND NOT starts_with(name, %s)
           WHERE site_id = %s AND kind = %s AND in_service""",
        [ON_DEMAND, site.id, kind],
        binary=True,
    ).fetchall()
    if not rows:
        return None
    model = load({row.name: row.content for row in rows if row.name})
    served = Served(rows[0].version, model, rows[0].scores, rows[0].trained_at)
    with _cache_lock:
        _cache[key] = (rows[0].id, served)
        if len(_cache) > CACHED_MODELS:
            _cache.popitem(last=False)
    return served


def read_file(conn: Connection, site: Site, kind: str, version: int, name: str) -> bytes | None:
    row = conn.execute(
        """SELECT content FROM models JOIN model_files ON model_id = id
           WHERE site_id = %s AND kind = %s AND version = %s AND name = %s""",
        [site.id, kind, version, name],
        binary=True,
    ).fetchone()
    return row.content if row else None


def list_models(conn: Connection, site: Site) -> list[ModelVersion]:
    """By kind, newest first."""
    rows = conn.execute(
        """SELECT kind, version, trained_at, in_service, scores FROM models
           WHERE site_id = %s ORDER BY kind, version DESC""",
        [site.id],
    )
    return [ModelVersion(**row._asdict()) for row in rows]
