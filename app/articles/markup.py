"""Cuts HTML into the text blocks that the tracker sees. tests/vectors holds both to one rule."""

import re
from typing import TypeAlias

from lxml import etree

from app.articles.document import Anchor, Block, Medium, make_block
from app.articles.urls import absolute
from app.base.errors import BadInput
from app.base.text import storable

Element: TypeAlias = etree._Element

INLINE = frozenset(
    "a abbr acronym b bdi bdo big br cite code data del dfn em font i img ins kbd mark nobr q rp "  # noqa: SIM905
    "rt ruby s samp small span strike strong sub sup time tt u var wbr".split()
)
SKIPPED = frozenset(
    "head script style noscript template svg button select textarea iframe".split()  # noqa: SIM905
)
PLAYER = re.compile(r"youtu\.?be|vimeo|dailymotion|brightcove|jwplayer|player|video")
ICON_PIXELS = 50
# An embed may bring its own. Browsers read on past them, and lxml would drop the rest.
PAGE_ENDS = re.compile(r"</(body|html)\s*>", re.IGNORECASE)


def parse_html(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(PAGE_ENDS.sub("", storable(html)).encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise BadInput("The HTML is nested too deeply.")
    return etree.Element("html") if root is None else root


def read_blocks(root: Element, url: str | None) -> tuple[list[Block], list[Medium]]:
    """Without a `url`, relative links stay as they are written."""
    run = _Run()
    media: list[Medium] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag not in INLINE:
            run.close()
        if event == "end":
            if tag == "a":
                run.link_to(None)
            run.add(element.tail)
            continue
        if tag == "a":
            run.link_to(_link_target(element.get("href", "").strip(), url))
        elif tag == "br":
            run.line_break()
        elif tag in ("img", "video", "iframe") and (medium := _medium(element, len(run.blocks))):
            media.append(medium)
            run.add_medium()
        if tag in SKIPPED:
            walk.skip_subtree()
        else:
            run.add(element.text)
    return run.finish(), media


class _Run:
    """Gathers text, with its white space collapsed, until a block ends."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._pieces: list[str] = []
        self._length = 0
        self._spans: list[tuple[str, int, int]] = []
        self._link: str | None = None
        self._link_start: int | None = None
        self._textless: dict[str, None] = {}
        self._space_is_due = False
        self._follows_break = False

    def add(self, text: str | None) -> None:
        if not text:
            return
        if words := " ".join(text.split()):
            if self._length and (self._space_is_due or text[0].isspace()):
                self._pieces.append(" ")
                self._length += 1
            if self._link and self._link_start is None:
                self._link_start = self._length
            self._pieces.append(words)
            self._length += len(words)
            self._follows_break = False
        self._space_is_due = text[-1].isspace()

    def add_medium(self) -> None:
        if self._link:
            self._textless[self._link] = None

    def line_break(self) -> None:
        if self._follows_break:
            self.close()
        self._follows_break = self._space_is_due = True

    def link_to(self, url: str | None) -> None:
        if self._link and self._link_start is not None:
            self._spans.append((self._link, self._link_start, self._length))
        self._link, self._link_start = url, None

    def close(self) -> None:
        if not self._length:
            return
        self.link_to(self._link)
        text = "".join(self._pieces)
        anchors = tuple(Anchor(url, text[start:end], start) for url, start, end in self._spans)
        if (block := make_block(text, anchors)).letters:
            self.blocks.append(self._with_textless(block))
        else:
            self._textless |= dict.fromkeys(anchor.url for anchor in anchors)
        self._pieces, self._spans, self._length = [], [], 0

    def finish(self) -> list[Block]:
        self.close()
        if self.blocks:
            self.blocks[-1] = self._with_textless(self.blocks[-1], is_last=True)
        return self.blocks

    def _with_textless(self, block: Block, *, is_last: bool = False) -> Block:
        """Adds the waiting links, but for those that the block has with a text."""
        if not self._textless:
            return block
        named = {anchor.url for anchor in block.anchors}
        start = len(block.text) if is_last else 0
        added = tuple(Anchor(url, "", start) for url in self._textless if url not in named)
        self._textless = {}
        return block._replace(anchors=block.anchors + added if is_last else added + block.anchors)


def _link_target(href: str, base: str | None) -> str | None:
    if not href or (href.startswith("#") and not href.startswith(("#/", "#!"))):
        return None
    if base is None and not re.match(r"[^/?#]*:", href):
        return href
    return absolute(href, base)


def _medium(element: Element, position: int) -> Medium | None:
    sizes = (re.fullmatch(r"(\d{1,5})(px)?", element.get(side, "")) for side in ("width", "height"))
    width, height = (int(size[1]) if size else 0 for size in sizes)
    source = element.get("src") or element.get("data-src") or ""
    is_icon = 0 < width < ICON_PIXELS or 0 < height < ICON_PIXELS
    if is_icon or (element.tag == "iframe" and not PLAYER.search(source)):
        return None
    return Medium(element.tag != "img", position, width, height)
