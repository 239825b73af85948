"""What links and teasers lead to. A target keeps its id whether or not its article is known yet.

A target's `key` is the alias of its URL, so SQL finds the article by joining `article_aliases`
on `(site_id, alias) = (site_id, key)`.
"""

from collections.abc import Iterable
from functools import lru_cache

from app.accounts.sites import Site
from app.articles import urls
from app.base.database import Connection

Link = tuple[str, str]
"""A page's URL, and a link on it that may be relative."""


def target_ids(conn: Connection, site: Site, links: Iterable[Link]) -> dict[Link, int]:
    """Links that lead to no web page are left out."""
    keys = {link: key for link in links if (key := _key(site, *link))}
    ids = ids_of_keys(conn, site, keys.values())
    return {link: ids[key] for link, key in keys.items()}


def ids_of_keys(conn: Connection, site: Site, keys: Iterable[str]) -> dict[str, int]:
    """Creates the targets that are new."""
    wanted = set(keys)
    ids = _known(conn, site, wanted)
    if new := wanted - ids.keys():
        conn.execute(
            """INSERT INTO link_targets (site_id, key) SELECT %s, unnest(%b::text[])
               ON CONFLICT DO NOTHING""",
            [site.id, sorted(new)],
        )
        ids |= _known(conn, site, new)
    return ids


def _known(conn: Connection, site: Site, keys: set[str]) -> dict[str, int]:
    if not keys:
        return {}
    query = "SELECT key, id FROM link_targets WHERE site_id = %s AND key = ANY(%b)"
    return dict(conn.execute(query, [site.id, list(keys)]).fetchall())


@lru_cache(maxsize=4096)
def _key(site: Site, page_url: str, link: str) -> str | None:
    url = urls.absolute(link, page_url)
    return url and urls.alias_of(site, url)
