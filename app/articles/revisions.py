"""An article's texts over time. The last revision is today's text."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from app.accounts.sites import site_by_id
from app.articles import urls
from app.articles.bulk import as_columns, copy_rows
from app.articles.document import Document, split_hashes
from app.base.database import Connection

Source = Literal["cms", "page", "readers"]


class Revision(BaseModel):
    number: int
    source: Source = Field(description="The CMS, the fetched page, or what most readers saw.")
    created_at: datetime
    paragraphs: list[str | None] = Field(description="Null where only the hash is known.")
    images: int
    videos: int


class NewText(NamedTuple):
    site_id: int
    source: Source
    document: Document
    """A block whose text is unknown has an empty one."""
    version_id: int | None = None


def list_revisions(
    conn: Connection, key: int, *, before: int | None = None, limit: int
) -> list[Revision]:
    """Newest first."""
    rows = conn.execute(
        """SELECT * FROM article_revisions
           WHERE article_id = %s AND number < coalesce(%s::bigint, number + 1)
           ORDER BY number DESC LIMIT %s""",
        [key, before, limit],
    )
    return [Revision(**row._asdict()) for row in rows]


def current_revisions(conn: Connection, keys: Collection[int]) -> dict[int, Any]:
    rows = conn.execute(
        """SELECT r.* FROM article_texts t JOIN article_revisions r USING (article_id)
           WHERE t.article_id = ANY(%b::int[]) AND r.number = t.revision""",
        [list(keys)],
        binary=True,
    )
    return {row.article_id: row for row in rows}


def texts_by_hash(revision: Any) -> dict[int, str]:
    pairs = zip(split_hashes(revision.hashes), revision.paragraphs, strict=True)
    return {value: text for value, text in pairs if text}


def write_texts(conn: Connection, texts: Mapping[int, NewText], current: Mapping[int, Any]) -> None:
    """Make these the articles' texts. The caller has locked them, and then read `current`."""
    if not texts:
        return
    numbers = {key: _number(text, current.get(key)) for key, text in texts.items()}
    amended = {key: old for key, old in current.items() if numbers.get(key) == old.number}
    if amended:
        conn.execute(
            """DELETE FROM article_revisions
               WHERE (article_id, number) IN (SELECT * FROM unnest(%s::int[], %s::int[]))""",
            as_columns((key, old.number) for key, old in amended.items()),
        )
    now = next(conn.execute("SELECT now()"))[0]
    copy_rows(
        conn,
        "article_revisions",
        {"article_id": "int4", "number": "int4", "source": "text", "hashes": "bytea"}
        | {"letters": "int4[]", "paragraphs": "text[]", "images": "int4", "videos": "int4"}
        | {"media": "int4[]", "created_at": "timestamptz"},
        (
            (
                key,
                numbers[key],
                source,
                document.hashes,
                [block.letters for block in document.blocks],
                [block.text or None for block in document.blocks],
                document.images,
                document.videos,
                [list(map(int, medium)) for medium in document.media],
                amended[key].created_at if key in amended else now,
            )
            for key, (_, source, document, _) in texts.items()
        ),
    )
    conn.execute(
        """UPDATE article_texts t SET revision = n.revision, source = n.source,
               version_id = n.version_id, letter_count = n.letters, paragraph_count = n.paragraphs
           FROM unnest(%b::int[], %b::int[], %b::text[], %b::int[], %b::int[], %b::int[])
               AS n (key, revision, source, version_id, letters, paragraphs)
           WHERE t.article_id = n.key""",
        as_columns(
            (key, numbers[key], source, version_id, document.letter_count, len(document.blocks))
            for key, (_, source, document, version_id) in texts.items()
        ),
    )
    _write_links(conn, texts)


def _number(new: NewText, old: Any) -> int:
    """Learning more about the same text amends its revision; only an edit starts another."""
    if old is None:
        return 1
    if old.source == new.source == "cms":
        is_edit = old.paragraphs != new.document.paragraphs
    elif old.source == "page" and new.source == "readers":
        # The tracker and the extractor draw the body's edges differently.
        is_edit = not all(new.document.paragraphs)
    else:
        is_edit = old.hashes != new.document.hashes
    return old.number + is_edit


def _write_links(conn: Connection, texts: Mapping[int, NewText]) -> None:
    conn.execute("DELETE FROM article_links WHERE article_id = ANY(%b::int[])", [list(texts)])
    sites = {key: site_by_id(conn, key) for key in {text.site_id for text in texts.values()}}
    copy_rows(
        conn,
        "article_links",
        {"article_id": "int4", "position": "int4", "alias": "text"}
        | {"url": "text", "text": "text", "paragraph": "int4", "start": "int4"},
        (
            (key, position, urls.alias_of(sites[text.site_id], link.url), *link)
            for key, text in texts.items()
            for position, link in enumerate(text.document.links)
        ),
    )
