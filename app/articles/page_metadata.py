"""What a page says about itself: in JSON-LD, Parse.ly tags, Open Graph, or its plain markup."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from typing import Any, NamedTuple

from pydantic import ValidationError

from app.articles.markup import Element
from app.articles.records import MAX_NAMES, Metadata, one_line
from app.transfer.moments import read_moment

ARTICLE_TYPE = re.compile(r"(Article|Posting|Report|Review)$")
JOB_TITLE = re.compile(
    r"\b(writer|editor|reporter|correspondent|contributor|columnist|staff|press|news)s?\b", re.I
)
# Where each field is looked for, the most trusted first. `ld:` is a key of the JSON-LD article.
SOURCES = {
    "title": ["ld:headline", "parsely-title", "og:title", "twitter:title", "<h1>", "<title>"],
    "authors": ["ld:author", "ld:creator", "parsely-author", "article:author", "author", "byl",
                "dc.creator", "sailthru.author", "<author>"],
    "section": ["ld:articleSection", "parsely-section", "article:section", "articlesection",
                "section"],
    "tags": ["ld:keywords", "parsely-tags", "article:tag", "news_keywords", "keywords"],
    "published": ["ld:datePublished", "parsely-pub-date", "article:published_time",
                  "datepublished", "ld:dateCreated", "pubdate", "publishdate", "publish-date",
                  "dcterms.issued", "dc.date.issued", "dc.date", "sailthru.date", "date", "<time>"],
    "language": ["<lang>", "ld:inLanguage", "og:locale", "content-language"],
}  # fmt: skip
PARSELY_PAGE_KEYS = {"title": "title", "authors": "author", "author": "author", "tags": "tags"} | {
    "section": "section",
    "pub_date": "pub-date",
}

Values = dict[str, list[str]]


class Description(NamedTuple):
    metadata: Metadata
    titles: list[str]
    """Every form of the title that the page gives."""
    canonical: str | None
    own_id: str | None
    is_marked_as_article: bool
    is_paywalled: bool


def describe(root: Element) -> Description:
    values: Values = defaultdict(list)
    for name, value in (*_meta_tags(root), *_json_ld(root), *_markup(root)):
        if text := one_line(html.unescape(value)):
            values[name].append(text)
    publisher = next(iter(values["og:site_name"] or values["ld:publisher"]), "")
    fields = {}
    for field, sources in SOURCES.items():
        readings = (_read(field, values[source], publisher) for source in sources if values[source])
        found = list(filter(None, readings))
        if field == "published" and found:
            # A source that gives only the day yields to one that knows the time on that day.
            timed = (m for m in found if m.time() != time() and m.date() == found[0].date())
            found = [*timed, *found]
        fields[field] = next(iter(found), None)
    # A title tag, and often og:title, ends in the site's name, which the headline lacks.
    for headline in values["<h1>"]:
        if re.match(rf"{re.escape(headline)} [|–—·-] ", fields["title"] or ""):
            fields["title"] = headline
    own_ids = root.xpath("//*/@data-rg-article")
    return Description(
        Metadata(**fields),
        [values[source][0] for source in SOURCES["title"] if values[source]],
        next(iter(root.xpath("//link[@rel='canonical']/@href")), None),
        one_line(own_ids[0]) if len(own_ids) == 1 else None,
        bool(values["ld:@type"] or "article" in values["og:type"] or own_ids),
        any(value.lower().endswith("false") for value in values["ld:isAccessibleForFree"])
        or "locked" in values["article:content_tier"],
    )


def _read(field: str, values: list[str], publisher: str) -> Any:
    """The field's value, or None if this source has no usable one."""
    value: Any = values[0]
    if field == "published":
        value = _moment(value)
    elif field == "language":
        code = re.match(r"[a-z]{2,3}(?![a-z])", value.lower())
        value = code and code[0]
    elif field == "tags":
        value = [tag for listed in values for tag in re.split("[,;，、]", listed)][:MAX_NAMES]
    elif field == "authors":
        names = (re.sub(r"(?i)^(\w+ )?by:? ", "", name) for name in values if "/" not in name)
        value = [part for name in names for part in _people(name, publisher)][:MAX_NAMES]
    elif field == "section":
        value = re.split(r",(?=\S)", value)[0]  # Some templates join all of a story's categories.
    try:
        return getattr(Metadata(**{field: value}), field)
    except ValidationError:
        return None


def _people(byline: str, publisher: str) -> list[str]:
    """Parts "Ann Lee, Bo Chen", but neither "Lee, Ann" nor "Marks and Spencer"."""
    first, *others = re.split(r",? and |, | & ", byline.partition(" | ")[0])
    parts = [first]
    for part in others:
        names_publisher = publisher and part.casefold().startswith(publisher.casefold())
        if not (names_publisher or JOB_TITLE.search(part)):
            parts.append(part)
    return parts if all(" " in part for part in parts) else [byline]


def _moment(text: str) -> datetime | None:
    def refuse_to_guess(usual: object) -> Any:
        raise ValueError

    try:
        return read_moment(text, refuse_to_guess)
    except ValueError:
        return None


def _meta_tags(root: Element) -> Iterator[tuple[str, str]]:
    for tag in root.iter("meta"):
        content = tag.get("content", "")
        attributes = ("property", "name", "itemprop", "http-equiv")
        for name in {tag.get(attribute, "").lower() for attribute in attributes}:
            yield name, content
            if name == "parsely-page" and isinstance(page := _json(content), dict):
                for key, short in PARSELY_PAGE_KEYS.items():
                    yield from ((f"parsely-{short}", text) for text in _texts(page.get(key), {}))


def _json_ld(root: Element) -> Iterator[tuple[str, str]]:
    scripts = root.xpath("//script[contains(@type, 'ld+json')]")
    nodes = [node for script in scripts for node in _nodes(_json(script.text or ""))]
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}
    for node in nodes:
        if any(ARTICLE_TYPE.search(name) for name in _texts(node.get("@type"), {})):
            for key, value in node.items():
                if key != "articleBody":
                    yield from ((f"ld:{key}", text) for text in _texts(value, by_id))
            return


def _markup(root: Element) -> Iterator[tuple[str, str]]:
    yield "<lang>", root.get("lang", "")
    title = root.xpath("string(//title[not(ancestor::svg)])")
    yield "<title>", title
    # A site's logo is often an h1 too.
    headings = root.xpath("//article//h1") or root.xpath("//h1")
    texts = [one_line(heading.xpath("string()")) for heading in headings]
    longest = max(texts, key=len, default="")
    if longest in one_line(title) or len(longest.split()) > 3 or root.xpath("//article//h1"):
        yield "<h1>", longest
    for path in ("//*[@itemprop='datePublished']/@datetime", "//article//time/@datetime"):
        yield from (("<time>", moment) for moment in root.xpath(path)[:1])
    bylines = "//a[@rel='author'] | //*[@itemprop='author']//*[@itemprop='name']"
    for byline in root.xpath(bylines)[:1]:
        yield "<author>", byline.get("content") or byline.xpath("string()")


def _json(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)  # Templates leave raw line breaks in strings.


def _nodes(data: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    for item in data if isinstance(data, list) else [data]:
        if isinstance(item, dict) and depth < 3:
            yield item
            yield from _nodes(item.get("@graph") or item.get("mainEntity"), depth + 1)


def _texts(value: Any, by_id: dict[str, Any]) -> Iterator[str]:
    """A JSON-LD value is a text, a thing with a name, a reference to one, or a list of those."""
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            item = (by_id.get(str(item.get("@id")), {}) | item).get("name")
        for text in item if isinstance(item, list) else [item]:
            if isinstance(text, str | bool):
                yield str(text)
