"""The versions of a text that trackers saw, and how their paragraphs map to today's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from app.articles.alignment import Outline, match_paragraphs, match_translation
from app.articles.bulk import as_columns, copy_rows, new_keys
from app.articles.document import split_hashes
from app.articles.election import Version, share_among
from app.articles.fetch_queue import request_fetches
from app.articles.flat_text import cut_as_seen
from app.articles.revisions import texts_by_hash
from app.articles.texts import elect_texts, lock_texts, mark_stubs
from app.base.database import Connection

MAX_LETTERS = 1_000_000  # Per paragraph, so that a forged text's sum still fits an integer.
REVISIONS_FOR_ALIGNMENT = 20


class SeenText(NamedTuple):
    article_id: int
    hashes: bytes
    """Four bytes per paragraph, big-endian."""
    letters: Sequence[int]
    translated: bool = False
    paywalled: bool = False
    is_new_view: bool = True


class Alignment(NamedTuple):
    paragraphs: list[str | None]
    """Today's paragraphs; None where the text is unknown."""
    positions: dict[int, list[int]]
    """For each paragraph of each version, its index among today's, or -1."""


def register_versions(conn: Connection, seen: Sequence[SeenText]) -> list[int]:
    """The id of each view's version. New views also vote on what their article's text is."""
    if not seen:
        return []
    states = lock_texts(conn, (text.article_id for text in seen))
    unread = [state.key for state in states.values() if not state.versions]
    known: dict[tuple[int, bytes, bool], Version] = {}
    views: Counter[int] = Counter()
    for state in states.values():
        for version in state.versions:
            known.setdefault((state.key, version.hashes, version.is_translated), version)
            views[state.key] += version.views

    versions = []
    new: dict[Version, list[int]] = {}
    voted: set[Version] = set()
    for text in seen:
        name = (text.article_id, text.hashes, bool(text.translated))
        if name not in known:
            letters = [min(int(count), MAX_LETTERS) for count in text.letters]
            known[name] = Version(0, text.article_id, text.hashes, sum(letters), name[2])
            new[known[name]] = letters
            states[text.article_id].versions.append(known[name])
        versions.append(version := known[name])
        # A view that resumes with more text, as after "read more", may be that text's only one.
        if (text.is_new_view or not version.views) and not (text.translated or text.paywalled):
            views[text.article_id] += 1
            version.count_view(views[text.article_id])
            voted.add(version)

    _save_votes(conn, [version for version in voted if version.id])
    _insert(conn, new)
    unsettled = {
        states[version.article_id]
        for version in (*voted, *new)
        if version.id != states[version.article_id].version_id
    }
    edited = elect_texts(conn, unsettled)
    mark_stubs(conn, unsettled, {version.id for version in new})
    request_fetches(conn, unread, "new")
    request_fetches(conn, edited, "changed")
    return [version.id for version in versions]


def stubs(conn: Connection, version_ids: Iterable[int]) -> set[int]:
    """Those versions that hold under half of their article's known text."""
    rows = conn.execute(
        "SELECT id FROM text_versions WHERE id = ANY(%b::int[]) AND is_stub",
        [list(set(version_ids))],
    )
    return {row.id for row in rows}


def align(conn: Connection, article_id: int, version_ids: Iterable[int]) -> Alignment:
    revisions = conn.execute(
        """SELECT source, hashes, letters, paragraphs FROM article_revisions
           WHERE article_id = %s ORDER BY number DESC LIMIT %s""",
        [article_id, REVISIONS_FOR_ALIGNMENT],
        binary=True,
    ).fetchall()
    today, paragraphs = (
        _today(conn, article_id, revisions[0]) if revisions else (Outline([], []), [])
    )
    texts = {value: text for old in revisions for value, text in texts_by_hash(old).items()}
    positions = {}
    for row in conn.execute(
        "SELECT id, hashes, letters, is_translated FROM text_versions WHERE id = ANY(%s::int[])",
        [list(version_ids)],
        binary=True,
    ):
        outline = _outline(row)
        positions[row.id] = (
            match_translation(outline, today)
            if row.is_translated
            else match_paragraphs(outline, today, texts)
        )
    return Alignment(paragraphs, positions)


def _today(conn: Connection, article_id: int, revision: Any) -> tuple[Outline, list[str | None]]:
    """A text that came as one line takes its paragraphs from the version that most readers saw."""
    if revision.source == "cms" and len(revision.paragraphs) == 1:
        seen = conn.execute(
            """SELECT hashes, letters FROM text_versions
               WHERE article_id = %s AND NOT is_translated
               ORDER BY is_stub, views DESC, id LIMIT 1""",
            [article_id],
        ).fetchone()
        if seen:
            blocks = cut_as_seen(revision.paragraphs[0], _outline(seen))
            outline = Outline([b.hash for b in blocks], [b.letters for b in blocks])
            return outline, [block.text for block in blocks]
    return _outline(revision), revision.paragraphs


def _outline(row: Any) -> Outline:
    return Outline(split_hashes(row.hashes), row.letters)


def _save_votes(conn: Connection, versions: list[Version]) -> None:
    if versions:
        conn.execute(
            """UPDATE text_versions
               SET views = n.views, recent_views = n.recent_views, last_view = n.last_view
               FROM unnest(%b::int[], %b::bigint[], %b::float8[], %b::bigint[])
                   AS n (key, views, recent_views, last_view)
               WHERE id = key""",
            as_columns((v.id, v.views, v.recent_views, v.last_view) for v in versions),
        )


def _insert(conn: Connection, new: dict[Version, list[int]]) -> None:
    if not new:
        return
    pages = dict(
        conn.execute(
            "SELECT article_id, hashes FROM article_pages WHERE article_id = ANY(%b::int[])",
            [[version.article_id for version in new]],
        ).fetchall()
    )
    for version, key in zip(new, new_keys(conn, "text_versions", len(new)), strict=True):
        version.id = key
        if page := pages.get(version.article_id):
            version.share_on_page = share_among(version.hashes, page)
    columns = {
        "id": "int4",
        "article_id": "int4",
        "hashes": "bytea",
        "letter_count": "int4",
        "is_translated": "bool",
        "share_on_page": "float8",
        "views": "int8",
        "recent_views": "float8",
        "last_view": "int8",
    }
    copy_rows(
        conn,
        "text_versions",
        columns | {"letters": "int4[]"},
        ([*(getattr(version, name) for name in columns), new[version]] for version in new),
    )
