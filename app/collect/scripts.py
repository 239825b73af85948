"""Serves the tracker and its extras."""

import gzip
import hashlib
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import Request, Response

JAVASCRIPT = "text/javascript"
SCRIPTS = sorted((Path(__file__).parent / "static").glob("*.js"))


def script_route(path: Path) -> Callable[[Request], Awaitable[Response]]:
    source = path.read_bytes()
    compressed = gzip.compress(source, mtime=0)
    tag = f'"{hashlib.sha256(source).hexdigest()[:16]}"'
    headers = {
        # The URL never changes, so an upgrade reaches readers only as their copies expire.
        "Cache-Control": "public, max-age=3600, stale-while-revalidate=86400",
        "ETag": f"W/{tag}",
        "Vary": "Accept-Encoding",
        "Access-Control-Allow-Origin": "*",
        "Cross-Origin-Resource-Policy": "cross-origin",
    }

    async def script(request: Request) -> Response:
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(compressed, 200, headers | {"Content-Encoding": "gzip"}, JAVASCRIPT)
        return Response(source, 200, headers, JAVASCRIPT)

    return script
