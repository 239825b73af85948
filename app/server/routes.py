from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from app.accounts.access import Viewer
from app.base.database import connect

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", summary="Whether this process is alive, or ready")
async def health(
    ready: Annotated[
        str | None, Query(description="If present, answer 503 while the database is away.")
    ] = None,
) -> Health:
    if ready is not None:
        await run_in_threadpool(_reach_database)
    return Health()


@router.get("/openapi.json", include_in_schema=False)
def describe(request: Request, _site: Viewer) -> JSONResponse:
    prefix = request.scope.get("root_path")
    return JSONResponse(request.app.openapi() | ({"servers": [{"url": prefix}]} if prefix else {}))


def _reach_database() -> None:
    # Not from the pool, which makes a caller wait when the database is away or the process busy.
    with connect(autocommit=True, patience=3) as conn:
        conn.execute("SELECT")
