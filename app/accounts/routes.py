from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Path, Request
from pydantic import BaseModel, Field

from app.accounts import tokens, users
from app.accounts.access import Admin, Db, Viewer, Who
from app.accounts.invitations import invite
from app.accounts.roles import Role
from app.accounts.sites import Site, SiteChange, change_site
from app.accounts.snippet import snippet

router = APIRouter(prefix="/site", tags=["Site"])

RowId = Annotated[int, Path(ge=1, lt=2**31)]


class SiteSettings(BaseModel):
    domain: str
    aliases: list[str]
    timezone: str
    idle_seconds: float
    read_seconds: float
    bounce_seconds: float
    shallow_share: float
    snippet: str


class NewToken(BaseModel):
    name: str = Field("", max_length=100)
    role: Role = Role.VIEWER


class CreatedToken(BaseModel):
    token: str = Field(description="It cannot be shown again.")


class Invitee(BaseModel):
    email: str
    role: Role = Role.VIEWER


class Invitation(BaseModel):
    link: str | None = Field(description="Sets the password; null if the user has one.")


@router.get("", summary="The site's hosts, zone, thresholds and snippet")
def get_site(request: Request, site: Viewer) -> SiteSettings:
    return _settings(request, site)


@router.patch("", summary="Change the site's hosts, zone or thresholds")
def patch_site(request: Request, conn: Db, site: Admin, change: SiteChange) -> SiteSettings:
    return _settings(request, change_site(conn, site, change))


@router.get("/tokens", summary="List the tokens")
def list_tokens(conn: Db, site: Admin) -> dict[str, list[tokens.Token]]:
    return {"tokens": tokens.list_tokens(conn, site)}


@router.post("/tokens", status_code=201, summary="Create a token")
def create_token(conn: Db, site: Admin, new: NewToken) -> CreatedToken:
    return CreatedToken(token=tokens.create_token(conn, site, new.role, new.name))


@router.delete("/tokens/{token_id}", status_code=204, summary="Revoke a token")
def revoke_token(conn: Db, site: Admin, token_id: RowId) -> None:
    tokens.revoke_token(conn, site, token_id)


@router.get("/users", summary="List the users")
def list_users(conn: Db, site: Admin) -> dict[str, list[users.Member]]:
    return {"users": users.list_members(conn, site)}


@router.post("/users", summary="Add a user, or change a user's role")
def add_user(request: Request, conn: Db, site: Admin, caller: Who, new: Invitee) -> Invitation:
    return Invitation(
        link=invite(conn, site, new.email, new.role, by=caller.user, seen_as=str(request.base_url))
    )


@router.delete("/users/{user_id}", status_code=204, summary="Take away a user's access")
def remove_user(conn: Db, site: Admin, user_id: RowId) -> None:
    users.remove_member(conn, site, user_id)


def _settings(request: Request, site: Site) -> SiteSettings:
    return SiteSettings(
        domain=site.domain,
        aliases=list(site.aliases),
        timezone=site.timezone,
        snippet=snippet(site, str(request.base_url)),
        **asdict(site.thresholds),
    )
