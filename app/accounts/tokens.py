"""Bearer tokens. Each belongs to one site and has one role."""

from datetime import datetime

from pydantic import BaseModel

from app.accounts.roles import Role
from app.accounts.secret import digest, new_secret
from app.accounts.sites import Site, site_by_id
from app.base.database import Connection
from app.base.errors import NotFound, NotSignedIn
from app.base.text import storable


class Token(BaseModel):
    id: int
    name: str
    role: Role
    created_at: datetime


def create_token(conn: Connection, site: Site, role: Role, name: str = "") -> str:
    secret = f"rg_{new_secret()}"
    conn.execute(
        "INSERT INTO tokens (site_id, digest, name, role) VALUES (%s, %s, %s, %s)",
        [site.id, digest(secret), storable(name), role.value],
    )
    return secret


def list_tokens(conn: Connection, site: Site) -> list[Token]:
    rows = conn.execute("SELECT * FROM tokens WHERE site_id = %s ORDER BY id", [site.id])
    return [Token.model_validate(row, from_attributes=True) for row in rows]


def revoke_token(conn: Connection, site: Site, token_id: int) -> None:
    query = "DELETE FROM tokens WHERE site_id = %s AND id = %s"
    if not conn.execute(query, [site.id, token_id]).rowcount:
        raise NotFound(f"{site.domain} has no token {token_id}.")


def token_grant(conn: Connection, secret: str) -> tuple[Site, Role]:
    row = conn.execute("SELECT * FROM tokens WHERE digest = %s", [digest(secret)]).fetchone()
    if row is None:
        raise NotSignedIn("The token is unknown or has been revoked.")
    return site_by_id(conn, row.site_id), Role(row.role)
