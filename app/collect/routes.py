from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.accounts.access import Admin, Db
from app.collect.intake import IntakeRow, recent_intake
from app.collect.scripts import JAVASCRIPT, SCRIPTS, script_route

router = APIRouter(tags=["Collecting"])

for path in SCRIPTS:
    serve = script_route(path)
    router.add_api_route(
        f"/{path.name}",
        serve,
        summary="The tracker" if path.name == "rg.js" else "A part of the tracker",
        response_class=Response,
        responses={200: {"content": {JAVASCRIPT: {}}}},
    )
    router.add_api_route(f"/{path.name}", serve, methods=["HEAD"], include_in_schema=False)


@router.get("/site/intake", summary="What became of the site's beacons")
def get_intake(
    conn: Db, site: Admin, days: Annotated[int, Query(ge=1, le=366)] = 7
) -> dict[str, list[IntakeRow]]:
    return {"intake": recent_intake(conn, site, days)}
