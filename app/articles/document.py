"""A text as paragraphs with their links, and the hashes by which the tracker knows them."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

HASH_BYTES = 4
MAX_WRAP_COLUMNS = 120
SENTENCE_ENDS = '.!?:"”»。！？'
_ASCII_NON_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_NON_LETTERS = re.compile(r"[\W_]+")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


class Anchor(NamedTuple):
    url: str
    text: str
    """Empty for a link on a picture, which counts with the next paragraph or else the last."""
    start: int
    """Where `text` begins in its paragraph."""


class Block(NamedTuple):
    text: str
    hash: int
    letters: int
    anchors: tuple[Anchor, ...] = ()


class Medium(NamedTuple):
    is_video: bool
    position: int
    """How many blocks come before it."""
    width: int = 0
    height: int = 0
    """As the markup states them, or else 0."""


class Link(NamedTuple):
    url: str
    text: str
    paragraph: int
    start: int


class Document(NamedTuple):
    blocks: list[Block]
    media: Sequence[Medium] = ()

    @property
    def images(self) -> int:
        return len(self.media) - self.videos

    @property
    def videos(self) -> int:
        return sum(medium.is_video for medium in self.media)

    @property
    def paragraphs(self) -> list[str]:
        return [block.text for block in self.blocks]

    @property
    def links(self) -> list[Link]:
        return [
            Link(anchor.url, anchor.text, index, anchor.start)
            for index, block in enumerate(self.blocks)
            for anchor in block.anchors
        ]

    @property
    def hashes(self) -> bytes:
        return join_hashes(block.hash for block in self.blocks)

    @property
    def letter_count(self) -> int:
        return sum(block.letters for block in self.blocks)


def normalise(text: str) -> str:
    """NFKC, letters and digits only."""
    # Dropping ASCII spaces and punctuation as bytes is several times faster than the pattern.
    encoded = unicodedata.normalize("NFKC", text).encode(errors="ignore")
    rest = encoded.translate(None, _ASCII_NON_LETTERS).decode()
    return rest if rest.isascii() else _NON_LETTERS.sub("", rest)


def make_block(text: str, anchors: tuple[Anchor, ...] = ()) -> Block:
    letters = normalise(text)
    return Block(text, hash_of(letters), len(letters), anchors)


def hash_of(letters: str) -> int:
    return zlib.crc32(letters.encode())


def join_hashes(hashes: Iterable[int]) -> bytes:
    return b"".join(value.to_bytes(HASH_BYTES) for value in hashes)


def split_hashes(hashes: bytes) -> list[int]:
    return [
        int.from_bytes(hashes[at : at + HASH_BYTES]) for at in range(0, len(hashes), HASH_BYTES)
    ]


def parse_draft(
    *, html: str | None = None, text: str | None = None, url: str | None = None
) -> Document:
    """The body of an article, from `html` if there is any. Its links resolve against `url`."""
    if html:
        from app.articles.markup import parse_html, read_blocks

        if not re.search(r"<p[\s>]", html, re.IGNORECASE):
            html = _BLANK_LINE.sub("<br><br>", html)  # WordPress stores its paragraphs so.
        return Document(*read_blocks(parse_html(html), url))
    lines = [line.strip() for line in (text or "").strip().splitlines()]
    parts = "\n".join(lines).split("\n\n") if _is_wrapped(lines) else lines
    blocks = (make_block(" ".join(part.split())) for part in parts if part)
    return Document([block for block in blocks if block.letters])


def _is_wrapped(lines: list[str]) -> bool:
    """Whether lines were broken to a width, as in an email, and blank ones part the paragraphs."""
    if "" not in lines or max(map(len, lines)) > MAX_WRAP_COLUMNS:
        return False
    broken = [line for line, following in pairwise(lines) if line and following]
    return 2 * sum(line[-1] not in SENTENCE_ENDS for line in broken) > len(broken)
