"""Saves what a CMS or an import file says about articles, which wins over all else."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from psycopg.types.json import Json

from app.accounts.sites import Site
from app.articles import urls
from app.articles.directory import Directory, Entry, with_directory
from app.articles.document import parse_draft
from app.articles.identity import survivors
from app.articles.merging import merge_articles
from app.articles.records import ArticleRecord, Metadata
from app.articles.revisions import NewText, current_revisions
from app.articles.texts import lock_texts, mark_stubs, set_texts
from app.base.database import Connection

__all__ = ["ArticleRecord", "store_articles", "write_metadata"]

BATCH_RECORDS = 500
BATCH_CHARACTERS = 4_000_000


def store_articles(conn: Connection, site: Site, records: Iterable[ArticleRecord]) -> list[int]:
    """Returns the key of each record's article. A later record of an article wins."""
    keys = [key for batch in _batches(records) for key in _store_batch(conn, site, batch)]
    merged = survivors(conn, keys)
    return [merged.get(key, key) for key in keys]


def write_metadata(
    conn: Connection,
    site: Site,
    described: Iterable[tuple[int, Metadata]],
    source: Literal["cms", "page"],
) -> None:
    """Set the fields that are given, and clear empty ones. A page cannot overrule the CMS."""
    changes: dict[int, dict[str, Any]] = {}
    for key, metadata in described:
        changes.setdefault(key, {}).update(_given_fields(site, metadata))
    conn.execute(
        "SELECT FROM articles WHERE id = ANY(%s) ORDER BY id FOR NO KEY UPDATE", [list(changes)]
    )
    columns = ", ".join(Metadata.model_fields)
    protected = "a.cms_fields" if source == "page" else "'{}'::text[]"
    conn.execute(
        f"""UPDATE articles a SET
                ({columns}) = (SELECT {columns} FROM jsonb_populate_record(a, value - {protected})),
                {source}_fields = ARRAY(SELECT unnest({source}_fields)
                                        UNION SELECT jsonb_object_keys(value) ORDER BY 1)
            FROM jsonb_each(%s::jsonb) WHERE a.id = key::int AND a.id = ANY(%s)""",
        [Json(changes), list(changes)],
    )


def _given_fields(site: Site, metadata: Metadata) -> dict[str, Any]:
    values = {name: getattr(metadata, name) for name in Metadata.model_fields}
    address = _address(site, metadata)
    values["url"] = address and address.url
    if moment := metadata.published:
        values["published"] = moment.replace(tzinfo=moment.tzinfo or site.zone).isoformat()
    return {
        name: None if value == "" else value for name, value in values.items() if value is not None
    }


def _address(site: Site, metadata: Metadata) -> urls.Address | None:
    return urls.parse_on_site(site, metadata.url) if metadata.url else None


def _batches(records: Iterable[ArticleRecord]) -> Iterator[list[ArticleRecord]]:
    batch: list[ArticleRecord] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record.html or record.text or "")
        if len(batch) == BATCH_RECORDS or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _store_batch(conn: Connection, site: Site, records: list[ArticleRecord]) -> list[int]:
    entries = _identify(conn, site, records)
    keys = [entry.key for entry in entries]
    write_metadata(conn, site, zip(keys, records, strict=True), "cms")
    conn.execute(
        "UPDATE articles SET kind = 'article' WHERE id = ANY(%s) AND kind = 'page'", [keys]
    )
    texts = {}
    for entry, record in zip(entries, records, strict=True):
        address = _address(site, record)
        base = address.url if address else entry.url or urls.home_page(site)
        document = parse_draft(html=record.html, text=record.text, url=base)
        if document.blocks:
            texts[entry.key] = NewText(site.id, "cms", document)
    _store_texts(conn, texts)
    return keys


def _store_texts(conn: Connection, texts: Mapping[int, NewText]) -> None:
    states = lock_texts(conn, texts)
    set_texts(conn, states, texts, current_revisions(conn, texts))
    mark_stubs(conn, states.values())


def _identify(conn: Connection, site: Site, records: list[ArticleRecord]) -> list[Entry]:
    names = [(record.id, _address(site, record)) for record in records]

    def decide(directory: Directory) -> tuple[list[Entry], list[Entry], dict[Entry, Entry]]:
        entries, renamed, twins = [], [], {}
        for own_id, address in names:
            url_alias = address and urls.url_alias(site, address)
            entry = _trusted(directory, own_id and urls.id_alias(own_id), url_alias)
            at_url = directory.owner(url_alias)
            if entry is None and at_url and not (own_id and at_url.has_own_id):
                entry = at_url
            if entry is None:
                entry = directory.create(own_id, url_alias, address and address.url)
            if own_id and not entry.has_own_id and own_id != entry.public_id:
                entry.public_id, entry.has_own_id = own_id, True
                directory.point(urls.id_alias(own_id), entry)
                renamed.append(entry)
            if at_url and at_url is not entry and not at_url.has_own_id:
                twins[at_url] = entry
            elif url_alias and not (at_url and "url" in at_url.cms_fields):
                directory.point(url_alias, entry)
                entry.cms_fields.append("url")
            entries.append(entry)
        return entries, renamed, twins

    aliases = {urls.id_alias(own_id) for own_id, _ in names if own_id}
    aliases |= {urls.url_alias(site, address) for _, address in names if address}
    entries, renamed, twins = with_directory(conn, site, aliases, decide)
    conn.cursor().executemany(
        "UPDATE articles SET public_id = %s, has_own_id = true WHERE id = %s",
        [(entry.public_id, entry.key) for entry in sorted(renamed, key=lambda entry: entry.key)],
    )
    for gone, kept in twins.items():
        merge_articles(conn, site, kept.key, gone.key)
    return [twins.get(entry, entry) for entry in entries]


def _trusted(directory: Directory, id_alias: str | None, url_alias: str | None) -> Entry | None:
    """The article with this id. One beacon's word for the id counts unless the URL disputes it."""
    if (alias := directory.get(id_alias)) is None:
        return None
    if alias.is_firm or (url_alias is None and not alias.entry.has_own_id):
        return alias.entry
    return None
