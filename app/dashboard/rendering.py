"""Templates, and the addresses that they link to."""

from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse

from app.dashboard.wording import FILTERS

if TYPE_CHECKING:
    from jinja2 import Environment

BANNER = "readgauge.banner"
"""A key of the ASGI scope: text and a link that every page shows. The demo sets it."""


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("app.dashboard"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {function.__name__: function for function in FILTERS}
    templates.globals |= {"zip": zip, "version": version("readgauge")}
    return templates


def address(request: Request, path: str, parameters: dict[str, Any] | None = None) -> str:
    """Under the prefix at which a proxy serves us. Empty parameters are left out."""
    given = {name: value for name, value in (parameters or {}).items() if value or value == 0}
    query = urlencode({name: value for name, value in given.items() if value is not False}, True)
    return f"{request.scope.get('root_path', '')}{path}{'?' if query else ''}{query}"


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    shared = {"root": address(request, ""), "banner": request.scope.get(BANNER)}
    return HTMLResponse(_templates().get_template(template).render(shared | values), status)


def redirect(request: Request, path: str, **parameters: Any) -> RedirectResponse:
    return RedirectResponse(address(request, path, parameters), 303)
