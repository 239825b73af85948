"""The aliases that one batch needs: read at once, changed in memory, written at once."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from app.accounts.sites import Site
from app.articles.bulk import as_columns, copy_rows, new_keys
from app.articles.urls import derived_id, id_alias
from app.base.database import Connection

Result = TypeVar("Result")

_ENTRY = """id, public_id, has_own_id, kind, url, title, cms_fields, page_fields,
            EXISTS (SELECT FROM article_claims WHERE article_id = a.id)"""


@dataclass(eq=False, slots=True)
class Entry:
    key: int
    """0 until a new article is saved."""
    public_id: str
    has_own_id: bool
    kind: str
    url: str | None
    title: str | None
    cms_fields: list[str] = field(default_factory=list)
    page_fields: list[str] = field(default_factory=list)
    is_contested: bool = False


class Alias(NamedTuple):
    entry: Entry
    is_firm: bool


class _LostRace(Exception):
    """Another transaction has taken an alias since it was read."""


class Directory:
    def __init__(self, conn: Connection, site: Site, names: set[str]) -> None:
        self.created: list[Entry] = []
        self._conn = conn
        self._site = site
        self._aliases: dict[str, Alias] = {}
        self._changed: set[str] = set()
        self._entries: dict[int, Entry] = {}
        self._owners_read: dict[str, int] = {}
        self._read(names)
        # Any URL without a firm owner may get a new article, whose derived id must be free.
        self._read(
            {
                id_alias(derived_id(name))
                for name in names
                if name[0] == "/" and not self.owner(name)
            }
        )

    def _read(self, names: set[str]) -> None:
        if not names:
            return
        rows = self._conn.execute(
            f"""SELECT alias, is_firm, {_ENTRY}
               FROM unnest(%b::text[]) AS wanted (name),
               LATERAL (SELECT * FROM article_aliases
                        WHERE site_id = %s AND alias = name LIMIT 1) AS found
               JOIN articles a ON a.id = found.article_id""",
            [list(names), self._site.id],
            binary=True,
        )
        for row in rows.fetchall():
            entry = self._entries.setdefault(row.id, Entry(*row[2:]))
            self._aliases[row.alias] = Alias(entry, row.is_firm)
            self._owners_read[row.alias] = row.id

    def get(self, name: str | None) -> Alias | None:
        return self._aliases.get(name) if name else None

    def owner(self, name: str | None) -> Entry | None:
        """The article of a firm alias."""
        alias = self.get(name)
        return alias.entry if alias and alias.is_firm else None

    def point(self, name: str, entry: Entry, *, is_firm: bool = True) -> None:
        if self._aliases.get(name) != (entry, is_firm):
            self._aliases[name] = Alias(entry, is_firm)
            self._changed.add(name)

    def create(
        self,
        own_id: str | None,
        url_alias: str | None,
        url: str | None,
        title: str | None = None,
        kind: str = "article",
    ) -> Entry:
        """A new article, which takes over its id, and its URL unless another firmly holds that."""
        public_id = own_id or derived_id(url_alias or "")
        if not own_id and self.owner(id_alias(public_id)):
            public_id = secrets.token_hex(8)
        entry = Entry(0, public_id, bool(own_id), kind, url, title)
        self.created.append(entry)
        self.point(id_alias(entry.public_id), entry)
        if url_alias and not self.owner(url_alias):
            self.point(url_alias, entry)
        return entry

    def save(self) -> None:
        if not self._changed:
            return
        with self._conn.transaction():
            self._insert_articles()
            self._write_aliases()

    def _insert_articles(self) -> None:
        if not self.created:
            return
        keys = new_keys(self._conn, "articles", len(self.created))
        for entry, key in zip(self.created, keys, strict=True):
            entry.key = key
        columns = {"id": "int4", "site_id": "int4", "public_id": "text", "has_own_id": "bool"}
        copy_rows(
            self._conn,
            "articles",
            columns | {"kind": "text", "url": "text", "title": "text"},
            (
                (e.key, self._site.id, e.public_id, e.has_own_id, e.kind, e.url, e.title)
                for e in self.created
            ),
        )
        self._conn.execute(
            "INSERT INTO article_texts (article_id) SELECT unnest(%b::int[])", [keys]
        )

    def _write_aliases(self) -> None:
        rows = [
            (name, self._aliases[name].entry.key, self._aliases[name].is_firm)
            for name in sorted(self._changed)
        ]
        moved = sorted(self._changed & self._owners_read.keys())
        written = self._conn.execute(
            """INSERT INTO article_aliases AS old (site_id, alias, article_id, is_firm)
               SELECT %s, * FROM unnest(%b::text[], %b::int[], %b::bool[])
               ON CONFLICT (site_id, alias) DO UPDATE
               SET article_id = excluded.article_id, is_firm = excluded.is_firm
               WHERE (old.alias, old.article_id)
                     IN (SELECT * FROM unnest(%b::text[], %b::int[]))""",
            [self._site.id, *as_columns(rows), moved, [self._owners_read[name] for name in moved]],
        )
        if written.rowcount < len(rows):
            raise _LostRace


def read_entries(conn: Connection, keys: set[int]) -> dict[int, Entry]:
    rows = conn.execute(f"SELECT {_ENTRY} FROM articles a WHERE id = ANY(%s)", [list(keys)])
    return {row.id: Entry(*row) for row in rows}


def with_directory(
    conn: Connection, site: Site, names: set[str], decide: Callable[[Directory], Result]
) -> Result:
    """Let `decide` change the aliases `names`, and again if another transaction got in between."""
    while True:
        directory = Directory(conn, site, names)
        result = decide(directory)
        try:
            directory.save()
        except _LostRace:
            continue
        return result
