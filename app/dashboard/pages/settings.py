"""The settings pages. They only show: their forms send changes to the REST API."""

from zoneinfo import available_timezones

from fastapi import APIRouter, Response

from app.accounts.roles import Role
from app.accounts.snippet import snippet
from app.accounts.tokens import list_tokens
from app.accounts.users import list_members
from app.articles.catalogue import list_articles
from app.base.job_recovery import running_workers
from app.collect.intake import recent_intake
from app.collect.refusals import Outcome
from app.dashboard.page import ThisPage
from app.operations.retention import get_retention
from app.pageviews.backlog import backlog
from app.pageviews.set_aside import list_set_aside
from app.training.schedule import list_trainings
from app.training.store import list_models
from app.transfer.kinds import import_kinds

router = APIRouter(prefix="/ui/settings")


@router.get("/install")
def install(page: ThisPage) -> Response:
    intake = recent_intake(page.conn, page.site)
    return page.show(
        "settings/install.html",
        snippet=snippet(page.site, str(page.request.base_url)),
        accepted=next((row for row in intake if row.outcome is Outcome.ACCEPTED), None),
        others=[row for row in intake if row.outcome is not Outcome.ACCEPTED and page.may("admin")],
        latest=list_articles(page.conn, page.site, limit=1).articles,
    )


@router.get("/site")
def site(page: ThisPage) -> Response:
    page.require(Role.ADMIN)
    return page.show(
        "settings/site.html",
        zones=sorted(available_timezones()),
        retention=get_retention(page.conn, page.site),
    )


@router.get("/access")
def access(page: ThisPage) -> Response:
    page.require(Role.ADMIN)
    return page.show(
        "settings/access.html",
        members=list_members(page.conn, page.site),
        tokens=list_tokens(page.conn, page.site),
        roles=list(Role),
    )


@router.get("/data")
def data(page: ThisPage) -> Response:
    page.require(Role.EDITOR)
    kinds = [kind.name for kind in import_kinds().values() if page.role.includes(kind.role)]
    return page.show("settings/data.html", kinds=kinds)


@router.get("/models")
def models(page: ThisPage) -> Response:
    return page.show(
        "settings/models.html",
        models=list_models(page.conn, page.site),
        trainings={training.kind: training for training in list_trainings(page.conn, page.site)},
    )


@router.get("/health")
def health(page: ThisPage) -> Response:
    page.require(Role.ADMIN)
    is_owner = page.caller.user and page.caller.user.is_owner
    return page.show(
        "settings/health.html",
        intake=recent_intake(page.conn, page.site),
        strays=recent_intake(page.conn, None) if is_owner else [],
        backlog=backlog(page.conn, page.site),
        workers=running_workers(page.conn),
        set_aside=list_set_aside(page.conn, page.site),
    )
