"""What belongs to a user and not to a site: their password, and adding a site."""

from typing import Annotated
from zoneinfo import available_timezones

from fastapi import APIRouter, Depends, Form, Request, Response

from app.accounts.access import Db, Who
from app.accounts.passwords import MIN_PASSWORD_LENGTH, set_password
from app.accounts.sessions import check_login
from app.accounts.sites import add_site
from app.accounts.users import User
from app.base.errors import BadInput, Conflict, Forbidden, UserError
from app.dashboard.pages.login import Typed, client_of, signed_in
from app.dashboard.rendering import redirect, render
from app.operations.retention import Retention, set_retention

router = APIRouter(prefix="/ui")

PROPOSED_MONTHS = 13


async def _user(caller: Who) -> User:
    if caller.user is None:
        raise Forbidden("This page is for a user who has logged in, not for a token.")
    return caller.user


async def _owner(user: Annotated[User, Depends(_user)]) -> None:
    if not user.is_owner:
        raise Forbidden("Only the installation's owner can add a site. Ask them for access.")


@router.get("/new-site", dependencies=[Depends(_owner)])
def site_form(request: Request, caller: Who) -> Response:
    typed = {"domain": "", "timezone": "", "months": PROPOSED_MONTHS}
    return _site_form(request, caller, typed)


@router.post("/new-site", dependencies=[Depends(_owner)])
def create_site(
    request: Request,
    conn: Db,
    caller: Who,
    domain: Typed = "",
    timezone: Typed = "UTC",
    months: Annotated[int | None, Form(ge=1, le=1200)] = None,
) -> Response:
    try:
        with conn.transaction():
            site = add_site(conn, domain, timezone=timezone)
            set_retention(conn, site, Retention(trace_months=months, view_months=months))
    except (BadInput, Conflict) as error:
        typed = {"domain": domain, "timezone": timezone, "months": months}
        return _site_form(request, caller, typed, error)
    return redirect(request, "/ui/settings/install", site=site.domain)


def _site_form(
    request: Request, caller: Who, typed: object, error: UserError | None = None
) -> Response:
    return render(
        request,
        "new_site.html",
        error.status if error else 200,
        typed=typed,
        error=error,
        zones=sorted(available_timezones()),
        is_first=not caller.grants,
    )


@router.get("/password")
def password_form(request: Request, user: Annotated[User, Depends(_user)]) -> Response:
    return _password_form(request, user)


@router.post("/password")
def change_password(
    request: Request,
    conn: Db,
    user: Annotated[User, Depends(_user)],
    current: Typed = "",
    password: Typed = "",
) -> Response:
    try:
        set_password(conn, check_login(user.email, current, client_of(request)), password)
    except UserError as error:
        return _password_form(request, user, error)
    return signed_in(request, conn, user, "/ui/password?changed=1")


def _password_form(request: Request, user: User, error: UserError | None = None) -> Response:
    return render(
        request,
        "change_password.html",
        422 if error else 200,
        user=user,
        error=error,
        shortest=MIN_PASSWORD_LENGTH,
        changed="changed" in request.query_params and not error,
    )
