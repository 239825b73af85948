"""Every page of the dashboard, with the least role that may see it."""

from app.accounts.roles import Role
from app.accounts.sessions import start_session
from app.accounts.users import add_user, set_role
from app.base.database import transaction

PAGES = {
    "/ui": "viewer",
    "/ui/articles": "viewer",
    "/ui/article": "viewer",
    "/ui/reading": "viewer",
    "/ui/reading/patterns": "viewer",
    "/ui/reading/media": "viewer",
    "/ui/topics": "viewer",
    "/ui/draft": "viewer",
    "/ui/quality": "viewer",
    "/ui/quality/clicks": "viewer",
    "/ui/quality/behaviour": "viewer",
    "/ui/quality/survey": "viewer",
    "/ui/quality/agreement": "viewer",
    "/ui/quality/label": "editor",
    "/ui/settings/install": "viewer",
    "/ui/settings/site": "admin",
    "/ui/settings/access": "admin",
    "/ui/settings/data": "editor",
    "/ui/settings/models": "viewer",
    "/ui/settings/health": "admin",
    "/ui/password": "viewer",
}


def pages_of(role, article_id):
    return [
        f"{path}?id={article_id}" if path == "/ui/article" else path
        for path, least in PAGES.items()
        if Role(role).includes(Role(least))
    ]


def session_of(site, role):
    with transaction() as conn:
        user = add_user(conn, f"{role}@{site.domain}")
        set_role(conn, site, user, Role(role))
        return start_session(conn, user)
