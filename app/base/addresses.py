"""The address at which people reach this installation."""

from collections.abc import Mapping
from typing import Any

from app.base.settings import settings

DEFAULT_URL = "http://127.0.0.1:8000"


def public_url(seen_as: str | None = None) -> str:
    """The configured address, or else the one that a request or `serve` knows. No final slash."""
    return (settings().public_url or seen_as or DEFAULT_URL).rstrip("/")


def own_path(scope: Mapping[str, Any]) -> str:
    """A request's path, without the prefix at which a proxy serves us."""
    return scope.get("path", "").removeprefix(scope.get("root_path", ""))
