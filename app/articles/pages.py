"""What is kept of a fetched page: every text block, so that a tracker's hash finds its text."""

import json
from bisect import bisect_left
from collections.abc import Collection, Sequence
from typing import NamedTuple

from app.articles.document import Anchor, Block, Document, Medium, join_hashes
from app.base.database import Connection


class PageText(NamedTuple):
    blocks: list[Block]
    media: list[Medium]
    body: list[int]
    """The blocks that an extractor takes for the article. Empty if it is only a stub."""

    def document(self, indexes: Sequence[int]) -> Document:
        """These blocks, and the media among them and just before."""
        ordered = sorted(indexes)
        media = [
            medium._replace(position=bisect_left(ordered, medium.position))
            for medium in self.media
            if ordered and ordered[0] <= medium.position <= ordered[-1]
        ]
        return Document([self.blocks[index] for index in indexes], media)

    def locate(self, hashes: Sequence[int]) -> list[int]:
        """The blocks with these hashes. Of equal ones, that in the body counts."""
        where = {self.blocks[index].hash: index for index in (*range(len(self.blocks)), *self.body)}
        return [where[value] for value in hashes if value in where]


def save_page(conn: Connection, key: int, page: PageText) -> bytes:
    """Returns the hashes of all its blocks."""
    hashes = join_hashes(block.hash for block in page.blocks)
    body = page.document(page.body)
    conn.execute("DELETE FROM article_pages WHERE article_id = %s", [key])
    conn.execute(
        "INSERT INTO article_pages VALUES (%s, %s, %s, %s, %s)",
        [key, hashes, body.hashes, body.letter_count, json.dumps(page, ensure_ascii=False)],
    )
    return hashes


def load_pages(conn: Connection, keys: Collection[int]) -> dict[int, PageText]:
    rows = conn.execute(
        "SELECT article_id, document FROM article_pages WHERE article_id = ANY(%s)", [list(keys)]
    )
    return {row.article_id: _page(row.document) for row in rows}


def _page(document: str) -> PageText:
    blocks, media, body = json.loads(document)
    return PageText(
        [
            Block(text, value, letters, tuple(Anchor(*anchor) for anchor in anchors))
            for text, value, letters, anchors in blocks
        ],
        [Medium(*medium) for medium in media],
        body,
    )
