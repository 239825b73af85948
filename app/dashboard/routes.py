from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.background import BackgroundTask
from starlette.staticfiles import StaticFiles

from app.dashboard.pages import (
    account,
    article,
    draft,
    login,
    now,
    quality,
    rankings,
    reading,
    settings,
    topics,
)
from app.dashboard.preloading import preload

PAGE_MODULES = (login, account, now, rankings, article, reading, topics, draft, quality, settings)

router = APIRouter(include_in_schema=False)

_assets = StaticFiles(directory=Path(__file__).with_name("static"))


# Under /login, since the login page needs them and nothing else is public.
@router.get("/login/assets/{name}")
async def asset(request: Request, name: str) -> Response:
    response = await _assets.get_response(name, request.scope)
    response.headers["Cache-Control"] = "no-cache"
    response.background = BackgroundTask(preload)
    return response


for pages in PAGE_MODULES:
    router.include_router(pages.router)
