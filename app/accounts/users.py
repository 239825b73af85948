"""Users and their roles. The installation's owner is an admin of every site, and adds sites."""

import re
from dataclasses import dataclass

from pydantic import BaseModel

from app.accounts.roles import Role
from app.accounts.sites import Site, list_sites
from app.base.database import Connection, one
from app.base.errors import BadInput, NotFound
from app.base.text import storable


@dataclass(frozen=True)
class User:
    id: int
    email: str
    is_owner: bool


class Member(BaseModel):
    id: int
    email: str
    role: Role
    is_owner: bool
    has_password: bool


def email_address(typed: str) -> str:
    email = storable(typed).strip().lower()
    if len(email) > 254 or not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise BadInput(f"{email[:100]!r} is no email address.")
    return email


def find_user(conn: Connection, email: str) -> User | None:
    query = "SELECT id, email, is_owner FROM users WHERE email = %s"
    row = conn.execute(query, [email_address(email)]).fetchone()
    return row and User(*row)


def add_user(conn: Connection, email: str, *, is_owner: bool = False) -> User:
    """Create the user, or find the one with that address."""
    row = one(
        conn,
        """INSERT INTO users (email, is_owner) VALUES (%s, %s)
           ON CONFLICT (email) DO UPDATE SET is_owner = users.is_owner OR excluded.is_owner
           RETURNING id, email, is_owner""",
        [email_address(email), is_owner],
    )
    return User(*row)


def has_owner(conn: Connection) -> bool:
    query = "SELECT EXISTS (SELECT FROM users WHERE is_owner AND password_hash IS NOT NULL)"
    return one(conn, query).exists


def is_unclaimed(conn: Connection) -> bool:
    """Whether nobody has been made the owner, not even by a link that is still to be used."""
    return not one(conn, "SELECT EXISTS (SELECT FROM users WHERE is_owner)").exists


def has_password(conn: Connection, user: User) -> bool:
    return one(conn, "SELECT password_hash IS NOT NULL FROM users WHERE id = %s", [user.id])[0]


def set_role(conn: Connection, site: Site, user: User, role: Role) -> None:
    conn.execute(
        """INSERT INTO memberships (user_id, site_id, role) VALUES (%s, %s, %s)
           ON CONFLICT (user_id, site_id) DO UPDATE SET role = excluded.role""",
        [user.id, site.id, role.value],
    )


def remove_member(conn: Connection, site: Site, user_id: int) -> None:
    query = "DELETE FROM memberships WHERE site_id = %s AND user_id = %s"
    if not conn.execute(query, [site.id, user_id]).rowcount:
        raise NotFound(f"User {user_id} is no member of {site.domain}.")
    conn.execute(
        """DELETE FROM users WHERE id = %s AND NOT is_owner
           AND NOT EXISTS (SELECT FROM memberships WHERE user_id = users.id)""",
        [user_id],
    )


def list_members(conn: Connection, site: Site) -> list[Member]:
    rows = conn.execute(
        """SELECT id, email, is_owner, password_hash IS NOT NULL AS has_password,
                  CASE WHEN is_owner THEN 'admin' ELSE role END AS role
           FROM users LEFT JOIN memberships ON user_id = id AND site_id = %s
           WHERE is_owner OR role IS NOT NULL ORDER BY email""",
        [site.id],
    )
    return [Member.model_validate(row, from_attributes=True) for row in rows]


def user_grants(conn: Connection, user: User) -> list[tuple[Site, Role]]:
    if user.is_owner:
        return [(site, Role.ADMIN) for site in list_sites(conn)]
    roles = dict(
        conn.execute("SELECT site_id, role FROM memberships WHERE user_id = %s", [user.id])
    )
    return [(site, Role(roles[site.id])) for site in list_sites(conn) if site.id in roles]
