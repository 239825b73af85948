"""Keeps each link's sightings true when an edit adds, moves or removes it.

They are counted by paragraph, so a link would otherwise take over the past of its new one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from app.accounts.sites import site_by_id
from app.articles.bulk import copy_rows
from app.articles.catalogue import articles_by_key
from app.articles.revisions import NewText
from app.base.database import Connection

Sightings = dict[str | int, tuple[str, int]]
"""By destination: one of its aliases, and the views that reached a paragraph that links to it."""


@contextmanager
def edit(
    conn: Connection, texts: Mapping[int, NewText], current: Mapping[int, Any]
) -> Iterator[None]:
    # Otherwise we only learn more about links that readers have had all along.
    whole = {
        key: text
        for key, old in current.items()
        if (text := texts.get(key))
        and text.source == old.source
        and all([*old.paragraphs, *text.document.paragraphs])
    }
    before = {key: _sightings(conn, whole[key].site_id, key) for key in _relinked(conn, whole)}
    yield
    rows = []
    for key, old in before.items():
        new = _sightings(conn, whole[key].site_id, key)
        for place, (alias, _) in (old | new).items():
            was, now = (sightings.get(place, ("", 0))[1] for sightings in (old, new))
            if was != now:
                rows.append((key, alias, was - now))
    if rows:
        columns = {"article_id": "int4", "alias": "text", "views": "int8"}
        copy_rows(conn, "link_corrections", columns, rows)


def _relinked(conn: Connection, texts: Mapping[int, NewText]) -> list[int]:
    """The articles that have views and known links, and whose links the new text changes."""
    rows = conn.execute(
        """SELECT article_id, url, paragraph FROM unnest(%b::int[]) AS key
           JOIN article_links ON article_id = key
           WHERE (SELECT true FROM article_sums WHERE article_id = key LIMIT 1)""",
        [list(texts)],
        binary=True,
    )
    stored = defaultdict(set)
    for key, *link in rows.fetchall():
        stored[key].add(tuple(link))
    return [
        key
        for key, links in stored.items()
        if links != {(link.url, link.paragraph) for link in texts[key].document.links}
    ]


def _sightings(conn: Connection, site_id: int, key: int) -> Sightings:
    from app.links.history import load_reach
    from app.links.pages import stored_links
    from models_core.links.pages import destinations

    site = site_by_id(conn, site_id)
    links = stored_links(conn, site, [key])[key]
    aliases = {link.anchor.place: link.alias for link in links}
    grouped = destinations([link.anchor for link in links])
    reach = load_reach(conn, site, articles_by_key(conn, site, [key])[key])
    return {place: (aliases[place], reach.of(anchors)) for place, anchors in grouped.items()}
