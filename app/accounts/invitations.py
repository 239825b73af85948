"""An admin gives someone access to a site."""

from app.accounts.passwords import password_link
from app.accounts.roles import Role
from app.accounts.sites import Site
from app.accounts.users import User, add_user, has_password, set_role, user_grants
from app.base.database import Connection
from app.base.errors import Forbidden


def invite(
    conn: Connection, site: Site, email: str, role: Role, *, by: User | None, seen_as: str
) -> str | None:
    """Give the role, and return a link that sets the password if the user has none yet.

    Whoever holds a link holds the account, with all its sites. So one site's admin gets no link
    to an account that opens more, and only the owner may join one to a further site.
    """
    user = add_user(conn, email)
    site_ids = {granted.id for granted, _ in user_grants(conn, user)}
    is_by_owner = bool(by and by.is_owner)
    if site_ids and site.id not in site_ids and not is_by_owner:
        raise Forbidden(
            f"{user.email} has an account for another site. Only the installation's owner can "
            "add it to this one."
        )
    set_role(conn, site, user, role)
    opens_more = user.is_owner or site_ids - {site.id}
    if has_password(conn, user) or (opens_more and not is_by_owner):
        return None
    return password_link(conn, user, seen_as, only_site=None if is_by_owner else site.id)
