from fastapi import APIRouter

from app.accounts.access import Admin, Db
from app.base.jobs import defer
from app.pageviews.backlog import Backlog, backlog
from app.pageviews.set_aside import SetAside, list_set_aside, retry_set_aside

router = APIRouter(prefix="/site", tags=["Collecting"])


@router.get("/backlog", summary="How far the workers are behind")
def get_backlog(conn: Db, site: Admin) -> Backlog:
    return backlog(conn, site)


@router.get("/set-aside", summary="The latest beacons on which the worker failed")
def get_set_aside(conn: Db, site: Admin) -> dict[str, list[SetAside]]:
    return {"beacons": list_set_aside(conn, site)}


@router.post("/set-aside/retry", summary="Put those beacons back in the inbox")
def retry(conn: Db, site: Admin) -> dict[str, int]:
    return {"beacons": retry_set_aside(conn, site)}


@router.post("/recompute", status_code=202, summary="Apply the thresholds to stored views")
def recompute(conn: Db, site: Admin) -> None:
    defer(conn, "pageviews.recompute", site_id=site.id)
