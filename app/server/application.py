"""All that is served: the collector on a path of its own, and the API behind its middleware."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.types import Receive, Scope, Send

from app.collect.collector import Collector
from app.collect.endpoint import collect
from app.server.api import create_api
from app.server.forwarding import public_path


class Application:
    def __init__(self) -> None:
        self._collector = Collector()
        self._collector_paths = {"/collect", f"{public_path()}/collect"}
        self._api = create_api(lifespan=self._lifespan)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") in self._collector_paths:
            await collect(self._collector, scope, receive, send)
        else:
            await self._api(scope, receive, send)

    @asynccontextmanager
    async def _lifespan(self, _: FastAPI) -> AsyncIterator[dict[str, object]]:
        await self._collector.start()
        paths = {path.encode() for path in self._collector_paths}
        yield {"collector": self._collector, "collector_paths": paths}
        await self._collector.stop()
