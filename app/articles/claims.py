"""Lets views correct an article's id, URL, title or kind, once enough of them agree.

Each field has one challenger, by the Boyer-Moore majority vote: a view that says the same adds
to its lead, and any other takes from it. Views that agree with an uncontested article cost nothing.
"""

from collections import defaultdict
from collections.abc import Iterable

from app.accounts.sites import Site
from app.articles import urls
from app.articles.bulk import copy_rows
from app.articles.directory import Directory, Entry, with_directory
from app.articles.sightings import Sighting, titles_agree
from app.base.database import Connection
from app.base.jobs import defer

# The lead that a change needs: half of the article's views, within these bounds.
MIN_LEAD, MAX_LEAD = 2, 10

Claims = dict[str, str]
Challengers = dict[str, tuple[str, int]]


def weigh_views(
    conn: Connection, site: Site, views: Iterable[tuple[Entry, Sighting, int]]
) -> list[int]:
    """Count what each number of like views says. Returns the articles that are worth a fetch."""
    said: dict[Entry, list[tuple[Claims, int]]] = defaultdict(list)
    for entry, seen, count in views:
        said[entry].append((_claims(site, entry, seen), count))
    contested = {
        entry.key: entry
        for entry, votes in said.items()
        if entry.is_contested or any(claims for claims, _ in votes)
    }
    if not contested:
        return []
    needed = _lock_articles(conn, list(contested))
    challengers: dict[int, Challengers] = defaultdict(dict)
    for row in conn.execute(
        "DELETE FROM article_claims WHERE article_id = ANY(%s) RETURNING *", [list(contested)]
    ):
        challengers[row.article_id][row.field] = (row.value, row.lead)

    won: dict[Entry, Claims] = defaultdict(dict)
    for key, entry in contested.items():
        for claims, count in said[entry]:
            _vote(challengers[key], claims, count)
        for field, (value, lead) in list(challengers[key].items()):
            if lead >= needed[key] or getattr(entry, field) is None:
                won[entry][field] = value
                del challengers[key][field]
    copy_rows(
        conn,
        "article_claims",
        {"article_id": "int4", "field": "text", "value": "text", "lead": "int4"},
        ((key, field, *rest) for key, of in challengers.items() for field, rest in of.items()),
    )
    if won:
        _accept(conn, site, won)
    return [entry.key for entry, claims in won.items() if claims.get("kind", entry.kind) != "page"]


def _claims(site: Site, entry: Entry, seen: Sighting) -> Claims:
    claims = {}
    if seen.own_id and not entry.has_own_id:
        claims["public_id"] = seen.own_id
    if seen.title and seen.title != entry.title:
        claims["title"] = seen.title
    if seen.kind != entry.kind and not (seen.kind == "page" and entry.cms_fields):
        claims["kind"] = seen.kind
    url = seen.main.address.url
    if url != entry.url and _is_better_url(site, entry, seen):
        claims["url"] = url
    if claims:
        for field in (*entry.cms_fields, *entry.page_fields):
            claims.pop(field, None)
    return claims


def _is_better_url(site: Site, entry: Entry, seen: Sighting) -> bool:
    """Another spelling counts only from a canonical link, or while no fetch has worked."""
    if entry.url is None or seen.canonical or not entry.page_fields:
        return True
    return urls.alias_of(site, entry.url) != seen.location.alias


def _vote(challengers: Challengers, claims: Claims, count: int) -> None:
    for field in challengers.keys() | claims.keys():
        value, lead = challengers.pop(field, ("", 0))
        lead += count if claims.get(field) == value else -count
        if lead > 0:
            challengers[field] = (value, lead)
        elif lead < 0 and field in claims:
            challengers[field] = (claims[field], -lead)


def _lock_articles(conn: Connection, keys: list[int]) -> dict[int, int]:
    """Returns the lead that each needs."""
    rows = conn.execute(
        """SELECT id, (SELECT coalesce(sum(views), 0)::bigint FROM text_versions
                       WHERE article_id = articles.id) AS views
           FROM articles WHERE id = ANY(%s) ORDER BY id FOR NO KEY UPDATE""",
        [keys],
    )
    return {row.id: min(max(row.views // 2, MIN_LEAD), MAX_LEAD) for row in rows}


def _accept(conn: Connection, site: Site, won: dict[Entry, Claims]) -> None:
    conn.cursor().executemany(
        """UPDATE articles SET
               public_id = coalesce(%(public_id)s, public_id),
               has_own_id = has_own_id OR %(public_id)s::text IS NOT NULL,
               url = CASE WHEN 'url' = ANY(cms_fields) THEN url ELSE coalesce(%(url)s, url) END,
               title = CASE WHEN 'title' = ANY(cms_fields) THEN title
                            ELSE coalesce(%(title)s, title) END,
               kind = coalesce(%(kind)s, kind)
           WHERE id = %(key)s""",
        [
            dict.fromkeys(("public_id", "url", "title", "kind")) | claims | {"key": entry.key}
            for entry, claims in won.items()
        ],
    )
    names = {
        name: entry
        for entry, claims in won.items()
        for name in (
            "public_id" in claims and urls.id_alias(claims["public_id"]),
            "url" in claims and urls.alias_of(site, claims["url"]),
        )
        if name
    }

    def confirm(directory: Directory) -> list[tuple[Entry, Entry]]:
        twins = []
        for name, entry in names.items():
            owner = directory.owner(name)
            if owner is None or (owner.has_own_id and "url" not in owner.cms_fields):
                directory.point(name, entry)
            elif owner.key != entry.key and _are_twins(entry, owner):
                twins.append((entry, owner))
        return twins

    for kept, gone in with_directory(conn, site, set(names), confirm):
        defer(conn, "articles.merge", site_id=site.id, kept=kept.key, gone=gone.key)


def _are_twins(claimant: Entry, owner: Entry) -> bool:
    if owner.has_own_id or owner.kind == "page":
        return False
    return titles_agree(claimant.title, owner.title)
