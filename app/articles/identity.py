"""From ids and URLs to articles' keys."""

from collections import Counter
from collections.abc import Iterable, Sequence

from app.accounts.sites import Site
from app.articles import urls
from app.articles.claims import weigh_views
from app.articles.directory import Directory, Entry, with_directory
from app.articles.fetch_queue import request_fetches
from app.articles.sightings import Page, Sighting, place_sighting, sighting_of
from app.base.database import Connection
from app.base.text import storable

__all__ = [
    "Page",
    "find_references",
    "find_urls",
    "note_lists",
    "resolve_pages",
    "resolve_references",
    "survivors",
]


def resolve_pages(conn: Connection, site: Site, pages: Sequence[Page]) -> list[int]:
    """The key of each view's page. Unknown ones are created, and fetched later.

    A transaction that covers several sites calls this in the order of their ids.
    """
    counts = Counter(pages)
    sightings = {page: sighting_of(site, page) for page in counts}

    def place(directory: Directory) -> tuple[dict[Page, tuple[Entry, Sighting]], list[Entry]]:
        placed = {page: place_sighting(directory, seen) for page, seen in sightings.items()}
        return placed, directory.created

    names = {name for seen in sightings.values() for name in seen.aliases}
    placed, created = with_directory(conn, site, names, place)
    corrected = weigh_views(
        conn, site, ((*placed[page], count) for page, count in counts.items() if page.is_new_view)
    )
    request_fetches(conn, [entry.key for entry in created], "new")
    request_fetches(conn, corrected, "changed")
    return [placed[page][0].key for page in pages]


def note_lists(conn: Connection, site: Site, locations: Iterable[str]) -> None:
    """Count new views of pages that are no articles, in case an odd view made one of them."""
    views = {
        sighting_of(site, Page(url, kind="page")): count
        for url, count in Counter(locations).items()
        if (address := urls.parse(url)) and urls.looks_like_section(address)
    }
    directory = Directory(conn, site, {seen.location.alias for seen in views})
    weigh_views(
        conn,
        site,
        (
            (entry, seen, count)
            for seen, count in views.items()
            if (entry := directory.owner(seen.location.alias)) and not entry.has_own_id
        ),
    )


def find_urls(conn: Connection, site: Site, links: Iterable[str]) -> dict[str, int]:
    """The keys of those URLs, or paths on the site, that are known."""
    return _find(conn, site, {url: urls.alias_of(site, url) for url in links})


def find_references(conn: Connection, site: Site, references: Iterable[str]) -> dict[str, int]:
    """The keys of those ids or URLs that are known."""
    wanted = set(references)
    by_id = _find(conn, site, {name: urls.id_alias(name) for name in wanted})
    return by_id | find_urls(conn, site, wanted - by_id.keys())


def resolve_references(conn: Connection, site: Site, references: Iterable[str]) -> dict[str, int]:
    """The key of each id or URL in an import file. Unknown ones are created."""
    wanted = dict.fromkeys(references)
    found = find_references(conn, site, wanted)
    unknown = {name: urls.alias_of(site, name) for name in wanted if name not in found}

    def create(directory: Directory) -> dict[str, Entry]:
        entries = {}
        for name, alias in unknown.items():
            if alias:
                address = urls.parse_on_site(site, name)
                url = address and address.url
                entries[name] = directory.owner(alias) or directory.create(None, alias, url)
            else:
                known = directory.owner(urls.id_alias(name))
                entries[name] = known or directory.create(storable(name), None, None)
        return entries

    names = {alias or urls.id_alias(name) for name, alias in unknown.items()}
    created = with_directory(conn, site, names, create)
    return found | {name: entry.key for name, entry in created.items()}


def survivors(conn: Connection, article_ids: Iterable[int]) -> dict[int, int]:
    """For those of the articles that were merged, the article that each went into."""
    rows = conn.execute(
        """SELECT id, merged_into FROM articles
           WHERE merged_into IS NOT NULL AND id = ANY(%b::int[])""",
        [list(set(article_ids))],
    )
    return dict(rows.fetchall())


def _find(conn: Connection, site: Site, aliases: dict[str, str | None]) -> dict[str, int]:
    if not aliases:
        return {}
    rows = conn.execute(
        "SELECT alias, article_id FROM article_aliases WHERE site_id = %s AND alias = ANY(%b)",
        [site.id, list({alias or "" for alias in aliases.values()})],
    )
    keys = dict(rows.fetchall())
    return {name: keys[alias] for name, alias in aliases.items() if alias in keys}
