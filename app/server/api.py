"""The FastAPI application: every feature's routes, and how their errors are told."""

from importlib.metadata import version
from typing import Any

import psycopg
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import Lifespan

from app.base.errors import NotSignedIn, UserError
from app.base.features import feature_modules
from app.base.logs import log
from app.base.text import storable
from app.collect.openapi import collect_operation
from app.dashboard.errors import error_page
from app.server.forwarding import PublicAddress
from app.server.guards import BodyLimit, SecurityHeaders


def create_api(lifespan: Lifespan[FastAPI] | None = None) -> FastAPI:
    # The stock description needs no credential, and its pages load scripts from another origin.
    api = FastAPI(
        title="Readgauge", version=version("readgauge"), openapi_url=None, lifespan=lifespan
    )
    for module in feature_modules("routes"):
        api.include_router(module.router)
    api.exception_handler(UserError)(_user_error)
    api.exception_handler(404)(_no_such_route)
    api.exception_handler(RequestValidationError)(_invalid_request)
    api.exception_handler(psycopg.OperationalError)(_database_away)
    # The last one added is the first to see a request.
    api.add_middleware(GZipMiddleware, minimum_size=1500, compresslevel=4)
    api.add_middleware(BodyLimit)
    api.add_middleware(SecurityHeaders)
    api.add_middleware(PublicAddress)
    describe_routes = api.openapi

    def describe() -> dict[str, Any]:
        description = describe_routes()
        description["paths"]["/collect"] = {"post": collect_operation()}
        return description

    api.openapi = describe  # type: ignore[method-assign]
    return api


async def _user_error(request: Request, error: UserError) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, NotSignedIn) else None
    return _tell(request, error.status, str(error), headers)


async def _no_such_route(request: Request, error: Exception) -> Response:
    page = error_page(request, 404, "There is no such page.")
    return page or JSONResponse({"detail": "Not Found"}, 404)


async def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    faults = (
        f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: "
        + fault["msg"].removeprefix("Value error, ")
        for fault in error.errors()[:10]
    )
    return _tell(request, 422, "; ".join(faults))


async def _database_away(request: Request, error: psycopg.OperationalError) -> Response:
    log.warning("The database failed a request", cause=str(error))
    return _tell(request, 503, "The database is away or busy.", {"Retry-After": "5"})


def _tell(
    request: Request, status: int, detail: str, headers: dict[str, str] | None = None
) -> Response:
    detail = storable(detail)
    return error_page(request, status, detail) or JSONResponse({"detail": detail}, status, headers)
