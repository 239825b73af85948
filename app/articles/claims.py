"""Lets views correct an article's id, URL, title or kind, once enough of them agree.

Each field has one challenger, by the Boyer-Moore majority vote: a view that says the same adds
to its lead, and any other takes from it. Views that agree with an uncontested article cost nothing.
"""

from collections import defaultdict
from collections.abc import Iterable

from app.accounts.sites import Site
from app.articles import urls
from app.articles.bulk import copy_rows
from app.articles.directory import Directory, Entry, read_entries, with_directory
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
    confirm_names(conn, site, {entry.key: claims for entry, claims in won.items()})
    _update(
        conn,
        {
            entry.key: {field: claims[field] for field in claims.keys() & {"title", "kind"}}
            for entry, claims in won.items()
        },
    )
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
    for field in (*entry.cms_fields, *entry.page_fields) if claims else ():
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


def confirm_names(conn: Connection, site: Site, accepted: dict[int, Claims]) -> None:
    """Give locked articles the `url` or `public_id` that has been established for them.

    Another article that holds the name keeps it; if it is the same story, the two are merged.
    """
    wanted = [
        (key, field, claims[field], alias)
        for key, claims in accepted.items()
        for field in ("public_id", "url")
        if field in claims and (alias := _alias(site, field, claims[field]))
    ]
    if not wanted:
        return
    claimants = read_entries(conn, {key for key, *_ in wanted})

    def decide(directory: Directory) -> tuple[dict[int, Claims], set[tuple[int, int]]]:
        granted: dict[int, Claims] = defaultdict(dict)
        twins = set()
        for key, field, value, alias in wanted:
            entry, owner = claimants[key], directory.owner(alias)
            if owner is None:
                directory.point(alias, entry)
            elif owner.key != key:
                if _are_twins(entry, owner):
                    twins.add((owner.key, key) if owner.has_own_id else (key, owner.key))
                elif not (field == "url" and entry.has_own_id and owner.has_own_id):
                    continue  # Only stories with ids of their own can share a URL.
            granted[key][field] = value
        return granted, twins

    granted, twins = with_directory(conn, site, {alias for *_, alias in wanted}, decide)
    _update(conn, granted)
    for kept, gone in sorted(twins):
        defer(conn, "articles.merge", site_id=site.id, kept=kept, gone=gone)


def _alias(site: Site, field: str, value: str) -> str | None:
    return urls.alias_of(site, value) if field == "url" else urls.id_alias(value)


def _are_twins(one: Entry, other: Entry) -> bool:
    if one.has_own_id and other.has_own_id:
        return False
    return one.url is None or other.url is None or titles_agree(one.title, other.title)


def _update(conn: Connection, changes: dict[int, Claims]) -> None:
    conn.cursor().executemany(
        """UPDATE articles SET
               public_id = coalesce(%(public_id)s, public_id),
               has_own_id = has_own_id OR %(public_id)s::text IS NOT NULL,
               url = CASE WHEN 'url' = ANY(cms_fields) THEN url ELSE coalesce(%(url)s, url) END,
               title = CASE WHEN 'title' = ANY(cms_fields || page_fields) THEN title
                            ELSE coalesce(%(title)s, title) END,
               kind = coalesce(%(kind)s, kind)
           WHERE id = %(key)s""",
        [
            dict.fromkeys(("public_id", "url", "title", "kind")) | claims | {"key": key}
            for key, claims in changes.items()
        ],
    )
