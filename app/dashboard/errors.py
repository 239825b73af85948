"""Tells errors as pages where a page was asked for."""

from fastapi import Request, Response

from app.base.addresses import own_path
from app.dashboard.rendering import redirect, render


def error_page(request: Request, status: int, detail: str) -> Response | None:
    """None outside the dashboard."""
    path = own_path(request.scope)
    if not f"{path}/".startswith(("/ui/", "/login/")):
        return None
    if status == 401:
        query = request.scope["query_string"].decode("latin-1")
        wanted = f"{path}?{query}" if query else path
        return redirect(request, "/login", next=request.method == "GET" and wanted)
    return render(request, "error.html", status, detail=detail)
