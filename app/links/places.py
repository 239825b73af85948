"""Where links lead: to an article's key, or else to the alias of a URL."""

from collections.abc import Iterable

from app.accounts.sites import Site
from app.base.database import Connection
from models_core.links.pages import Place


def find_places(conn: Connection, site: Site, aliases: Iterable[str]) -> dict[str, Place]:
    rows = conn.execute(
        """SELECT name, (SELECT (SELECT id FROM articles WHERE id = article_id AND kind <> 'page')
                         FROM article_aliases WHERE site_id = %s AND alias = name)
           FROM unnest(%b::text[]) AS name""",
        [site.id, list(set(aliases))],
        binary=True,
    )
    return {alias: key or alias for alias, key in rows.fetchall()}


def find_targets(conn: Connection, site: Site, target_ids: Iterable[int]) -> dict[int, Place]:
    """For ids of `link_targets`."""
    query = "SELECT id, key FROM link_targets WHERE id = ANY(%b::int[])"
    aliases = dict(conn.execute(query, [list(set(target_ids))], binary=True).fetchall())
    places = find_places(conn, site, aliases.values())
    return {target: places[alias] for target, alias in aliases.items()}
