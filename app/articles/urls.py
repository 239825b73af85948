"""Which URLs name the same article."""

import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

import ada_url

from app.accounts.sites import MIRROR_PREFIXES, Site
from app.base.text import storable

# Parameters by which CMSs name a story: ?p=123, ?story_id=7, ?idxno=41, ?tx_news_pi1[news]=9.
NAMING_PARAMETER = re.compile(
    r"p|id|idx(no)?|curid|slug|article|story|post"
    r"|(article|art|story|post|news|item|entry|content|node|doc|document|video|gallery|blog)"
    r"[_-]?(id|no|num|key|slug)|page[_-]?(id|name)|id[_-]?(article|art|news|noticia|post)"
    r"|artikel|articolo|articulo|noticia|nota|wr_id|bo_table|tx_\w+%5B(tt_)?news%5D",
    re.IGNORECASE,
)
# Beside a path that spells a headline, these are a session's or a newsletter's marks.
AMBIGUOUS_PARAMETER = re.compile(
    r"[anos]id|no|pk|uuid|guid|art|news|item|entry|content|node|doc|document|video|gallery|blog",
    re.IGNORECASE,
)
HEADLINE_PATH = re.compile(r"([^\W\d_]{2,}[_-]){2}[^\W\d_]{2}[^/]*(/\d+)?$")
# These name a page (?q=node/7, ?title=Storm) only where the path is the root or a script.
SCRIPT_PARAMETERS = frozenset({"q", "page", "title", "name", "option", "view", "file", "a", "n"})
SCRIPT_PATH = re.compile(r"^/$|\.(php\d?|aspx?|jsp|cgi|cfm|do)$")
# A script whose name is one or two words shows many stories: /noticia.php?cod=3.
SHARED_SCRIPT = re.compile(r"/[a-zA-Z]+([_-][a-zA-Z]+)?\.(php\d?|aspx?|jsp|cgi|cfm|do)$")
MARK = re.compile(r"^(utm|mc|pk|mtm)_|clid$|^(amp|ref|cb|_|uid|user.*|print)$", re.IGNORECASE)
PREVIEW_PARAMETER = re.compile(
    r"(\w+[_-])?preview([_-]?(id|nonce|token|key|mode|secret))?|x-craft-(live-)?preview"
    r"|customize_changeset_uuid|_storyblok|et_fb|fl_builder|vc_editable",
    re.IGNORECASE,
)
PREVIEW_PATH = re.compile(
    r"^/(wp-admin|ghost|_?preview|api/(preview|draft))/|^/node/(preview/|\d+/(latest|revisions))"
    r"|^/p/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/?$"
    r"|^/(admin|cms)/.*(preview|view_draft)"
)
_AMP = re.compile(r"/amp(?=/|$)|[.]amp(?=[.]html?$|$)|/amp[.]html$")
_INDEX_FILE = re.compile(r"/(index|default)\.(html?|php|aspx?)$")
_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_SECTION_SEGMENT = re.compile(r"[^\d_-]+([_-][^\d_-]+){0,2}|(19|20)\d\d|[01]\d")
_PLAIN = re.compile(r"[\w/.~-]*", re.ASCII)
MAX_ALIAS_LENGTH = 400


class Address(NamedTuple):
    host: str
    url: str
    """What is shown and fetched: the URL as given, less what does not name the article."""
    path: str
    rest: str
    """The naming parameters, and the route of a single-page app."""


@lru_cache(maxsize=20_000)
def parse(url: str) -> Address | None:
    """None for anything but an absolute http(s) URL."""
    try:
        parts = ada_url.URL(storable(url))
    except ValueError:
        return None
    if (scheme := parts.protocol) not in ("http:", "https:"):
        return None
    given_path = _SESSION.sub("", parts.pathname)
    path = re.sub("//+", "/", _one_spelling(given_path))
    path = _INDEX_FILE.sub("", _AMP.sub("", path.rstrip("/"))) or "/"
    naming = sorted({f"{name}={value}" for name, value in _naming(parts.search, path)})
    query = "?" + "&".join(naming) if naming else ""
    route = parts.hash.partition("?")[0] if parts.hash.startswith(("#/", "#!")) else ""
    route_path = _one_spelling(route.lstrip("#!/").rstrip("/"))
    return Address(
        parts.hostname.rstrip("."),
        f"{scheme}//{parts.host}{given_path}{query}{route}",
        path,
        query + (f"#{route_path}" if route_path else ""),
    )


def absolute(link: str, base: str | None) -> str | None:
    """The http(s) URL that a link on the page `base` leads to."""
    link = storable(link)
    try:
        url = ada_url.join_url(base, link) if base else ada_url.normalize_url(link)
    except ValueError:
        return None
    return url if url.startswith(("http:", "https:")) else None


def home_page(site: Site) -> str:
    return f"https://{site.domain}/"


def url_alias(site: Site, address: Address) -> str:
    """All of a site's hosts are one, so its own URLs are known by their paths."""
    if address.host in site.hosts:
        return _bounded(address.path + address.rest)
    prefix = next((p for p in MIRROR_PREFIXES if address.host.startswith(p)), "")
    return _bounded(f"//{address.host.removeprefix(prefix)}{address.path}{address.rest}")


def parse_on_site(site: Site, url: str) -> Address | None:
    """Reads a URL, or a path on the site."""
    return parse((absolute(url, home_page(site)) or "") if url.startswith("/") else url)


def alias_of(site: Site, url: str) -> str | None:
    address = parse_on_site(site, url)
    return address and url_alias(site, address)


def id_alias(public_id: str) -> str:
    return _bounded(f"id:{storable(public_id)}")


def derived_id(alias: str) -> str:
    return blake2b(alias.encode(), digest_size=8).hexdigest()


def is_preview(url: str) -> bool:
    """Whether this is a CMS's view of an unpublished text."""
    before_query, _, query = url.partition("#")[0].partition("?")
    path = "/" + before_query.partition("//")[2].partition("/")[2]
    return bool(PREVIEW_PATH.search(path)) or any(
        PREVIEW_PARAMETER.fullmatch(name) and value.lower() not in ("0", "false")
        for name, value in _parameters(query)
    )


def looks_like_section(address: Address) -> bool:
    """Short names and dates, with no slug or number: /, /news/world, /2026/05."""
    segments = filter(None, address.path.split("/"))
    return not address.rest and all(_SECTION_SEGMENT.fullmatch(part) for part in segments)


def usable_canonical(site: Site, page: Address, canonical: str | None) -> Address | None:
    """The canonical link, unless it leads off the site, or up to the home page or a section."""
    if not canonical or canonical == page.url:
        return None
    target = parse(absolute(canonical, page.url) or "")
    if target is None or target.host not in site.hosts:
        return None
    if (target.path, target.rest) == (page.path, page.rest):
        # A development server's canonical links name the live site, which has no such port.
        return None if _has_port(page) and not _has_port(target) else target
    is_above = f"{page.path}/".startswith(f"{target.path.rstrip('/')}/")
    return None if is_above and looks_like_section(target) else target


def may_be_section_of(canonical: Address, page: Address) -> bool:
    """Whether a canonical link that leads to an unrelated, plain name needs more evidence."""
    is_related = canonical.path in page.path
    return not is_related and looks_like_section(canonical) and "-" not in canonical.path


def _naming(query: str, path: str) -> list[tuple[str, str]]:
    given = [(name, value) for name, value in _parameters(query) if value]
    known = [(name, value) for name, value in given if _names_the_page(name, path)]
    if known or not SHARED_SCRIPT.search(path):
        return known
    # Whatever the parameter is called, it comes first; marks of campaigns and readers are added.
    return [(name, value) for name, value in given[:1] if value.isdigit() and not MARK.search(name)]


def _names_the_page(parameter: str, path: str) -> bool:
    if AMBIGUOUS_PARAMETER.fullmatch(parameter):
        return bool(SCRIPT_PATH.search(path)) or not HEADLINE_PATH.search(path[-200:])
    if parameter in SCRIPT_PARAMETERS:
        return bool(SCRIPT_PATH.search(path))
    return bool(NAMING_PARAMETER.fullmatch(parameter)) or (parameter, path) == ("v", "/watch")


def _has_port(address: Address) -> bool:
    return bool(ada_url.URL(address.url).port)


def _parameters(query: str) -> Iterator[tuple[str, str]]:
    for pair in filter(None, query.removeprefix("?").split("&")):
        name, _, value = pair.partition("=")
        yield _one_spelling(name), _one_spelling(value)


def _one_spelling(part: str) -> str:
    """Escapes are compared as bytes, since %E9 and %E8 are no UTF-8 and yet differ."""
    if _PLAIN.fullmatch(part):
        return part
    return quote_from_bytes(unquote_to_bytes(storable(part)), safe="/+,:@")


def _bounded(alias: str) -> str:
    """An index entry has a size limit."""
    if len(alias) <= MAX_ALIAS_LENGTH:
        return alias
    return alias[:MAX_ALIAS_LENGTH] + derived_id(alias)
