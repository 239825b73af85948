"""An admin gives someone access to a site."""

from app.accounts.passwords import password_link
from app.accounts.roles import Role
from app.accounts.sites import Site
from app.accounts.users import User, add_user, find_user, set_role, user_grants
from app.base.database import Connection
from app.base.errors import Forbidden


def invite(
    conn: Connection, site: Site, email: str, role: Role, *, by: User | None, seen_as: str
) -> str | None:
    """Give the role, and return a link that sets the password if the user is new.

    Whoever holds a link holds the account, with all its sites. So one site's admin gets no link
    to an existing account, and only the owner may join one to a further site.
    """
    user = find_user(conn, email)
    if user is None:
        user = add_user(conn, email)
        set_role(conn, site, user, role)
        return password_link(conn, user, seen_as)
    is_member = any(granted.id == site.id for granted, _ in user_grants(conn, user))
    if not is_member and not (by and by.is_owner):
        raise Forbidden(
            f"{user.email} has an account for another site. Only the installation's owner can "
            "add it to this one."
        )
    set_role(conn, site, user, role)
    return None
