"""Sites with something of everything, and every route that could show it."""

import os
from datetime import UTC, datetime
from typing import NamedTuple

from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from app.accounts.roles import Role
from app.accounts.sessions import SESSION_COOKIE, start_session
from app.accounts.sites import Site, add_site
from app.accounts.tokens import create_token
from app.accounts.users import add_user, set_role
from app.base.database import one, transaction
from app.collect.intake import Intake
from app.collect.refusals import Outcome
from tests.beacons import BOUNCE, DEEP, beacon, count

THOROUGHNESS = int(os.environ.get("READGAUGE_TEST_FUZZ", "1"))
"""Multiplies the number of fuzzed requests."""


class Newsroom(NamedTuple):
    api: object
    site: Site
    article: str
    """An id that no other site has. Every site also has an article `common`."""
    user_id: int
    token_id: int

    def by_token(self, role="admin"):
        with transaction() as conn:
            token = create_token(conn, self.site, Role(role))
        return self._client(headers={"Authorization": f"Bearer {token}"})

    def by_session(self, role="admin"):
        with transaction() as conn:
            user = add_user(conn, f"{role}@{self.site.domain}")
            set_role(conn, self.site, user, Role(role))
            return self._client(cookies={SESSION_COOKIE: start_session(conn, user)})

    def _client(self, **credential):
        return TestClient(self.api, follow_redirects=False, **credential)


def newsroom(api, name, word):
    """All that the site stores holds `word`, but for its domain and its articles' ids."""
    with transaction() as conn:
        site = add_site(conn, f"{name}.example", [f"{word}.example"])
        user = add_user(conn, f"{word}@{site.domain}")
        set_role(conn, site, user, Role.EDITOR)
        create_token(conn, site, Role.VIEWER, word)
        token_id = one(conn, "SELECT max(id) FROM tokens").max
        intake = Intake()
        intake.count(site.id, Outcome.UNREGISTERED_HOST, word, f"copy.{word}.example")
        intake.save(conn)
        conn.execute(
            """INSERT INTO set_aside (started_at, view, site_id, seq, shard, device, ended, error,
                                      beacon)
               VALUES (now(), gen_random_uuid(), %s, 1, 0, 0, true, %s, '')""",
            [site.id, word],
        )
    room = Newsroom(api, site, f"{name}-story", user.id, token_id)
    admin = room.by_token()
    urls = {id: f"https://{site.domain}/{word}/{id}" for id in ("common", room.article)}
    for (id, url), other in zip(urls.items(), reversed(urls.values()), strict=True):
        text = f"<p>The council met on {word}, and <a href='{other}'>the {word} budget</a> passed."
        names = {"title": f"{word} {id}", "authors": [word], "section": word, "tags": [word]}
        content = {"url": url, "html": text, "published": "2026-03-01T08:00:00Z", **names}
        admin.put(f"/articles/{id}", json=content).raise_for_status()
        admin.put(f"/articles/{id}/labels", json={"quality": 1, "rater": word}).raise_for_status()
        fields = {
            "url": f"{url}?utm_campaign={word}",
            "id": id,
            "title": names["title"],
            "ref": f"https://{word}.example.org/",
            "reader": "reader-1",
            "segments": [word],
            "clicks": [other],
            "teasers": [[other, 1, 2000, 1]],
            "answers": {"after_read": 4},
        }
        then = datetime(2026, 3, 1, 9, tzinfo=UTC)
        count(site, beacon(DEEP, **fields), beacon(BOUNCE, **fields), at=then, country="DE")
        count(site, beacon(DEEP, **fields), beacon(BOUNCE, **fields, end=0))
    return room


def routes_of(api):
    """Method and path of each, whether OpenAPI describes it or not."""
    return sorted(
        (method, route.path_format)
        for route in iter_route_contexts(api.routes)
        for method in route.methods or ["GET"]
    )
