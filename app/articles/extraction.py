"""Reads a fetched page, and judges whether it is the article that readers saw."""

import calendar
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import trafilatura

from app.articles.document import Block, join_hashes, normalise
from app.articles.election import TEASER_PARAGRAPHS, share_among
from app.articles.markup import Element, parse_html, read_blocks
from app.articles.page_metadata import Description, describe
from app.articles.pages import PageText
from app.articles.records import Metadata
from app.articles.sightings import titles_agree
from app.articles.urls import absolute

OPENING_LETTERS = 30
# A page that holds this share of a version's paragraphs is the page that its readers saw.
MIN_SHARED = 0.3
MAX_NOTICE_LETTERS = 4000
NOTICE = re.compile(
    r"cookie|consent|your privacy|privacy (choices|settings|preferences)|einwilligung|zustimm"
    r"|javascript|captcha|not a robot|are (you )?(a )?(robot|human)|checking your browser"
    r"|access denied|not found|no longer (exists|available)|\b40[34]\b|unavailable|maintenance"
    r"|(sign|log) ?in to|ad ?blocker|went wrong",
    re.IGNORECASE,
)
# A visible byline runs on into its date. A month with a surname is a person.
AROUND_NAMES = re.compile(
    r"^(text|words|текст):? "
    r"|[ ;]((mon|tues|wednes|thurs|fri|satur|sun)day|(last )?updated|published|posted)(;.*| .*)?$"
    rf"|; ({'|'.join(calendar.month_name[1:])})( \d+)?(;.*)?$",
    re.IGNORECASE,
)


class FetchedPage(NamedTuple):
    description: Description
    text: PageText


def read_page(html: str, url: str) -> FetchedPage:
    root = parse_html(html)
    description = describe(root)
    _guess_the_rest(description.metadata, html)
    base = absolute(root.xpath("string(//base/@href)"), url) or url
    blocks, media = read_blocks(root, base)
    body = _marked_body(root, blocks) or _extracted_body(html, blocks, description.titles)
    if description.is_paywalled and len(body) <= TEASER_PARAGRAPHS:
        body = []
    return FetchedPage(description, PageText(blocks, media, body))


def vetted(
    page: FetchedPage, title: str | None, seen: Sequence[bytes], *, has_moved: bool
) -> FetchedPage | None:
    """None for a consent wall, an error page or another story, which come with status 200 too.

    `title` and `seen`, the hashes of readers' versions, are what is known of the article. A wall
    or an empty shell under the article's own head gives its metadata and no body.
    """
    hashes = join_hashes(block.hash for block in page.text.blocks)
    is_named = any(titles_agree(title, form) for form in page.description.titles)
    if any(share_among(version, hashes) >= MIN_SHARED for version in seen):
        # The list to which a withdrawn story redirects may quote its opening.
        return page if is_named or page.description.is_marked_as_article or not has_moved else None
    body = page.text.document(page.text.body)
    notices = sum(block.letters for block in body.blocks if NOTICE.search(block.text))
    is_notice = body.letter_count < MAX_NOTICE_LETTERS and 3 * notices >= body.letter_count
    is_trusted = page.description.is_marked_as_article or not (title or seen)
    if not is_named and (is_notice or not is_trusted or (has_moved and title)):
        return None
    if is_notice or (seen and len(body.blocks) <= 2 and body.letter_count < 200):
        return page._replace(text=page.text._replace(body=[]))
    return page


def _guess_the_rest(metadata: Metadata, html: str) -> None:
    """Where no tag names the authors or the day, the visible byline may."""
    if metadata.authors and metadata.published:
        return
    with suppress(ValueError):  # trafilatura raises it too, on a date with an impossible offset.
        guess = trafilatura.extract_metadata(html, extensive=False)
        byline = guess.author and AROUND_NAMES.sub("", guess.author)
        found = Metadata.model_validate({"authors": byline, "published": guess.date})
        metadata.authors = metadata.authors or found.authors or None
        metadata.published = metadata.published or found.published


def _marked_body(root: Element, blocks: list[Block]) -> list[int]:
    marked = root.xpath("//*[@data-rg-body]")
    if not marked:
        return []
    marked[0].tail = None
    inside = {block.hash for block in read_blocks(marked[0], None)[0]}
    for ignored in marked[0].xpath(".//*[@data-rg-ignore or @data-rg-comments or @data-rg-header]"):
        ignored.tail = None
        inside -= {block.hash for block in read_blocks(ignored, None)[0]}
    return _first_of_each(blocks, [at for at, block in enumerate(blocks) if block.hash in inside])


def _extracted_body(html: str, blocks: list[Block], titles: list[str]) -> list[int]:
    """The blocks that begin as one of trafilatura's lines does."""
    text = trafilatura.extract(html, include_comments=False, fast=True) or ""
    openings = {normalise(line)[:OPENING_LETTERS] for line in text.splitlines()}
    headlines = {normalise(title) for title in titles}
    letters = [normalise(block.text) for block in blocks]
    found = [
        index
        for index, block in enumerate(letters)
        if block[:OPENING_LETTERS] in openings and block not in headlines
    ]
    # Short lines also occur in menus, so they count only among the long ones or next to them.
    long = [index for index in found if blocks[index].letters >= OPENING_LETTERS] or found
    return _first_of_each(blocks, [at for at in found if long[0] - 2 <= at <= long[-1] + 2])


def _first_of_each(blocks: list[Block], indexes: list[int]) -> list[int]:
    return sorted({blocks[index].hash: index for index in reversed(indexes)}.values())
