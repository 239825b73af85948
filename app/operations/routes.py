import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import PlainTextResponse

from app.accounts.access import Admin, Bearer, Db, Session, identify
from app.accounts.roles import Role
from app.accounts.secret import digest
from app.accounts.sites import Site, host_name, list_sites
from app.base.errors import BadInput, Forbidden
from app.base.settings import settings
from app.operations import readers, retention, site_deletion

router = APIRouter(tags=["Operations"])

# In the query, since an id may hold any character, and may be "." or "..".
ReaderId = Annotated[str, Query(alias="id", description="The site's own id of the reader.")]


@router.get("/site/retention", summary="How long traces and views are kept")
def get_retention(conn: Db, site: Admin) -> retention.Retention:
    return retention.get_retention(conn, site)


@router.put("/site/retention", summary="Set how long traces and views are kept")
def set_retention(conn: Db, site: Admin, chosen: retention.Retention) -> retention.Retention:
    """What is older goes in the next nightly run. Reports keep their history."""
    return retention.set_retention(conn, site, chosen)


@router.get("/site/reader", summary="Export all that is stored of one reader")
def export_reader(conn: Db, site: Admin, reader_id: ReaderId) -> readers.ReaderData:
    return readers.export_reader(conn, site, reader_id)


@router.delete("/site/reader", summary="Erase one reader")
def erase_reader(conn: Db, site: Admin, reader_id: ReaderId) -> readers.Erasure:
    return readers.erase_reader(conn, site, reader_id)


@router.delete("/site", status_code=204, summary="Delete the site and all its data")
def delete_site(
    conn: Db, site: Admin, confirm: Annotated[str, Query(description="The site's domain.")]
) -> None:
    if host_name(confirm) != site.domain:
        raise BadInput(f"To delete {site.domain}, send its domain as `confirm`.")
    site_deletion.delete_site(conn, site)


def _monitored_sites(request: Request, conn: Db, bearer: Bearer, session: Session) -> list[Site]:
    token = settings().metrics_token
    if token and bearer and secrets.compare_digest(digest(bearer.credentials), digest(token)):
        return list_sites(conn)
    grants = identify(request, conn, bearer, session).grants
    if sites := [site for site, role in grants if role is Role.ADMIN]:
        return sites
    raise Forbidden("This needs the role admin, or READGAUGE_METRICS_TOKEN.")


@router.get("/metrics", summary="Figures for Prometheus", response_class=PlainTextResponse)
def metrics(conn: Db, sites: Annotated[list[Site], Depends(_monitored_sites)]) -> PlainTextResponse:
    """An admin sees their own sites; `READGAUGE_METRICS_TOKEN` sees all."""
    from app.operations.metrics import metrics_text

    return PlainTextResponse(metrics_text(conn, sites), media_type="text/plain; version=0.0.4")
