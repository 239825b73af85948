"""The pages that need no session: logging in, and setting a password by a one-time link."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from app.accounts.access import Db, require_same_origin
from app.accounts.passwords import MIN_PASSWORD_LENGTH, redeem_link, user_of_link
from app.accounts.sessions import (
    SESSION_COOKIE,
    SESSION_LIFETIME,
    check_login,
    end_session,
    start_session,
)
from app.accounts.users import User, has_owner
from app.base.database import Connection, transaction
from app.base.errors import BadInput, UserError
from app.base.proxies import client_address
from app.dashboard.rendering import address, redirect, render

router = APIRouter(dependencies=[Depends(require_same_origin)])

Typed = Annotated[str, Form(max_length=2000)]


@router.get("/")
def front_door(request: Request) -> Response:
    return redirect(request, "/ui")


@router.get("/login")
def login_form(request: Request, conn: Db) -> Response:
    return render(request, "login.html", email="", error=None, has_owner=has_owner(conn))


@router.post("/login")
def log_in(request: Request, email: Typed = "", password: Typed = "", next: str = "") -> Response:
    try:
        user = check_login(email, password, client_of(request))
    except UserError as error:
        values = {"email": email, "error": str(error), "has_owner": True}
        return render(request, "login.html", error.status, **values)
    with transaction() as conn:
        # Only ever to a page of ours, whatever the link said.
        return signed_in(request, conn, user, next if next.startswith("/ui") else "/ui")


@router.get("/login/{secret}")
def password_form(request: Request, conn: Db, secret: str) -> Response:
    return _password_form(request, user_of_link(conn, secret))


@router.post("/login/{secret}")
def set_password(
    request: Request, conn: Db, secret: str, email: Typed = "", password: Typed = ""
) -> Response:
    invited = user_of_link(conn, secret)
    try:
        with conn.transaction():
            user = redeem_link(conn, secret, email, password)
    except BadInput as error:
        return _password_form(request, invited, email, str(error))
    return signed_in(request, conn, user, "/ui")


@router.post("/ui/logout")
def log_out(request: Request, conn: Db) -> Response:
    end_session(conn, request.cookies.get(SESSION_COOKIE, ""))
    response = redirect(request, "/login")
    response.delete_cookie(SESSION_COOKIE, path=address(request, "") or "/")
    return response


def client_of(request: Request) -> str:
    peer = request.client.host if request.client else ""
    return client_address(peer, ",".join(request.headers.getlist("x-forwarded-for")))


def signed_in(request: Request, conn: Connection, user: User, path: str) -> Response:
    response = redirect(request, path)
    response.set_cookie(
        SESSION_COOKIE,
        start_session(conn, user),
        max_age=int(SESSION_LIFETIME.total_seconds()),
        path=address(request, "") or "/",
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    return response


def _password_form(
    request: Request, user: User | None, email: str = "", error: str | None = None
) -> Response:
    values = {"user": user, "email": email, "error": error, "shortest": MIN_PASSWORD_LENGTH}
    return render(request, "password.html", 422 if error else 200, **values)
