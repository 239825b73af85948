"""Settles articles' texts: the CMS's, else the readers' version, else the fetched page's body."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from app.articles.bulk import as_columns
from app.articles.document import Block, Document, split_hashes
from app.articles.election import Version, elect, is_stub, share_among
from app.articles.pages import PageText, load_pages, save_page
from app.articles.revisions import NewText, current_revisions, texts_by_hash, write_texts
from app.base.database import Connection
from app.base.features import feature_modules
from app.base.jobs import defer


@dataclass(eq=False, slots=True)
class TextState:
    key: int
    site_id: int
    is_live: bool
    source: str | None
    version_id: int | None
    letter_count: int
    paragraph_count: int
    versions: list[Version] = field(default_factory=list)


def lock_texts(conn: Connection, keys: Iterable[int]) -> dict[int, TextState]:
    """Lock the articles' texts, in key order, and read them with their versions."""
    wanted = list(set(keys))
    rows = conn.execute(
        """SELECT article_id, site_id, kind = 'live' AS is_live, source, version_id, letter_count,
                  paragraph_count
           FROM article_texts JOIN articles ON id = article_id WHERE article_id = ANY(%b::int[])
           ORDER BY article_id FOR NO KEY UPDATE OF article_texts""",
        [wanted],
        binary=True,
    )
    states = {row.article_id: TextState(*row) for row in rows.fetchall()}
    for row in conn.execute(
        """SELECT id, article_id, hashes, letter_count, is_translated, is_stub, is_outdated,
                  share_on_page, views, recent_views, last_view
           FROM text_versions WHERE article_id = ANY(%b::int[]) ORDER BY id""",
        [wanted],
        binary=True,
    ).fetchall():
        states[row.article_id].versions.append(Version(*row))
    return states


def elect_texts(
    conn: Connection, states: Collection[TextState], *, rewrite: bool = False
) -> list[int]:
    """Hold an election for each text that is not the CMS's. Returns the articles that readers
    now see edited. With `rewrite`, a text that stays is filled in anew from its page."""
    open_states = {state.key: state for state in states if state.source != "cms"}
    if not open_states:
        return []
    bodies = _fetched_bodies(conn, open_states)
    winners: dict[int, Version | None] = {}
    for key, state in open_states.items():
        winner = elect(state.versions, state.version_id, bodies.get(key), is_live=state.is_live)
        if (winner or key in bodies) and (rewrite or (winner and winner.id) != state.version_id):
            winners[key] = winner
    if not winners:
        return []

    current = current_revisions(conn, winners)
    pages = load_pages(conn, winners)
    letters = _letters(conn, [winner.id for winner in winners.values() if winner])
    texts = {}
    for key, winner in winners.items():
        site_id = open_states[key].site_id
        if winner:
            seen = _as_document(winner, letters[winner.id], pages.get(key), current.get(key))
            texts[key] = NewText(site_id, "readers", seen, winner.id)
        else:
            texts[key] = NewText(site_id, "page", pages[key].document(pages[key].body))
    set_texts(conn, open_states, texts, current)
    return [
        key for key, text in texts.items() if key in current and not all(text.document.paragraphs)
    ]


def take_page(conn: Connection, state: TextState, page: PageText) -> None:
    """Store a fetched page, and settle the text in its light."""
    old = load_pages(conn, [state.key]).get(state.key)
    was, now = (text.document(text.body) for text in (old or page, page))
    if 2 * now.letter_count < was.letter_count and (
        not now.blocks or share_among(now.hashes, was.hashes)
    ):
        return  # A paywall has gone up since the last fetch.
    hashes = save_page(conn, state.key, page)
    before, after = (set(split_hashes(body.hashes)) for body in (was, now))
    for version in state.versions:
        version.share_on_page = share_among(version.hashes, hashes)
        if before != after:
            seen = set(split_hashes(version.hashes))
            version.is_outdated = len(seen ^ before) < len(seen ^ after) and bool(seen & before)
            version.recent_views *= not version.is_outdated
    conn.cursor().executemany(
        """UPDATE text_versions SET share_on_page = %s, is_outdated = %s, recent_views = %s
           WHERE id = %s""",
        [(v.share_on_page, v.is_outdated, v.recent_views, v.id) for v in state.versions],
    )
    elect_texts(conn, [state], rewrite=True)
    mark_stubs(conn, [state])


def set_texts(
    conn: Connection,
    states: Mapping[int, TextState],
    texts: Mapping[int, NewText],
    current: Mapping[int, Any],
) -> None:
    with ExitStack() as edits:
        for module in feature_modules("edit") if current else ():
            edits.enter_context(module.edit(conn, texts, current))
        write_texts(conn, texts, current)
    for key, text in texts.items():
        state = states[key]
        state.source, state.version_id = text.source, text.version_id
        state.letter_count = text.document.letter_count
        state.paragraph_count = len(text.document.blocks)


def mark_stubs(conn: Connection, states: Iterable[TextState], new: Collection[int] = ()) -> None:
    """Judge each version by today's text. Views of any but `new` versions are then restated."""
    verdicts = {
        version: _is_stub_of(version, state) for state in states for version in state.versions
    }
    for version in _once_whole(conn, [version for version, stub in verdicts.items() if stub]):
        verdicts[version] = False
    flipped = [version for version, stub in verdicts.items() if stub != version.is_stub]
    if not flipped:
        return
    conn.execute(
        """UPDATE text_versions SET is_stub = n.is_stub
           FROM unnest(%b::int[], %b::bool[]) AS n (key, is_stub) WHERE id = key""",
        as_columns((version.id, not version.is_stub) for version in flipped),
    )
    for key in sorted({version.article_id for version in flipped if version.id not in new}):
        restate(conn, key)


def restate(conn: Connection, key: int) -> None:
    defer(conn, "pageviews.restate_article", article_id=key)


def _is_stub_of(version: Version, state: TextState) -> bool:
    # A live blog's early readers saw all that there was. No paragraphs is no evidence.
    if state.is_live or not version.hashes:
        return False
    return is_stub(version, state.letter_count, state.paragraph_count)


def _once_whole(conn: Connection, versions: list[Version]) -> list[Version]:
    """Those that were the CMS's whole text before the story grew."""
    if not versions:
        return []
    rows = conn.execute(
        """SELECT article_id, array_agg(hashes) FROM article_revisions r JOIN article_texts t
           USING (article_id)
           WHERE article_id = ANY(%b::int[]) AND r.source = 'cms' AND number < revision
           GROUP BY article_id""",
        [list({version.article_id for version in versions})],
    )
    earlier = dict(rows.fetchall())
    return [
        version
        for version in versions
        if any(
            share_among(text, version.hashes) == 1 for text in earlier.get(version.article_id, ())
        )
    ]


def _fetched_bodies(conn: Connection, keys: Collection[int]) -> dict[int, Version]:
    """A fetched page weighs as much as two views."""
    rows = conn.execute(
        """SELECT article_id, body_hashes, body_letter_count FROM article_pages
           WHERE article_id = ANY(%b::int[]) AND body_letter_count > 0""",
        [list(keys)],
    )
    return {key: Version(0, key, hashes, letters, views=2) for key, hashes, letters in rows}


def _letters(conn: Connection, version_ids: list[int]) -> dict[int, list[int]]:
    rows = conn.execute(
        "SELECT id, letters FROM text_versions WHERE id = ANY(%b::int[])",
        [version_ids],
        binary=True,
    )
    return dict(rows.fetchall())


def _as_document(
    version: Version, letters: list[int], page: PageText | None, revision: Any
) -> Document:
    """The version's paragraphs, with what the page or the last revision knows of them."""
    hashes = split_hashes(version.hashes)
    on_page = page.document(page.locate(hashes)) if page else Document([])
    found = {block.hash: block for block in on_page.blocks}
    earlier = texts_by_hash(revision) if revision else {}
    blocks = [
        found.get(value) or Block(earlier.get(value, ""), value, count)
        for value, count in zip(hashes, letters, strict=True)
    ]
    return on_page._replace(blocks=blocks)
