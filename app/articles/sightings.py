"""Which article a view is of. A beacon is public input, so its word alone settles little."""

from typing import NamedTuple

from app.accounts.sites import Site
from app.articles import urls
from app.articles.directory import Directory, Entry
from app.articles.document import normalise
from app.articles.records import one_line


class Page(NamedTuple):
    url: str
    canonical: str | None = None
    own_id: str | None = None
    title: str | None = None
    kind: str = "article"
    is_new_view: bool = True
    """False for a view that was resolved before, which has had its say."""


class Place(NamedTuple):
    alias: str
    address: urls.Address


class Sighting(NamedTuple):
    """What a page says of itself, cleaned."""

    own_id: str | None
    canonical: Place | None
    location: Place
    title: str | None
    kind: str

    @property
    def id_alias(self) -> str | None:
        return self.own_id and urls.id_alias(self.own_id)

    @property
    def main(self) -> Place:
        """Where the article lives, as far as this page can be believed."""
        if self.canonical and not urls.may_be_section_of(
            self.canonical.address, self.location.address
        ):
            return self.canonical
        return self.location

    @property
    def aliases(self) -> list[str]:
        """The strongest first."""
        names = (self.id_alias, self.canonical and self.canonical.alias, self.location.alias)
        return [name for name in names if name]


def sighting_of(site: Site, page: Page) -> Sighting:
    address = urls.parse(page.url) or urls.Address(site.domain, urls.home_page(site), "/", "")
    canonical = urls.usable_canonical(site, address, page.canonical)
    return Sighting(
        one_line(page.own_id or "") or None,
        canonical and Place(urls.url_alias(site, canonical), canonical),
        Place(urls.url_alias(site, address), address),
        one_line(page.title or "") or None,
        page.kind,
    )


def place_sighting(directory: Directory, seen: Sighting) -> tuple[Entry, Sighting]:
    """The article, which is created if need be, and the sighting less a false canonical link."""
    if _has_false_canonical(directory, seen):
        seen = seen._replace(canonical=None)
    entry = _known_article(directory, seen) or directory.create(
        seen.own_id, seen.main.alias, seen.main.address.url, seen.title, seen.kind
    )
    for name in seen.aliases:
        if directory.get(name) is None:
            directory.point(name, entry, is_firm=False)
    return entry, seen


def titles_agree(first: str | None, second: str | None) -> bool:
    """Equal, but for punctuation, case and an added part such as the site's name."""
    if not first or not second:
        return False
    if first == second:
        return True
    one, other = _title_forms(first), _title_forms(second)
    return bool(one[0]) and (one[0] in other or other[0] in one)


def _title_forms(title: str) -> list[str]:
    shorter = (title.rpartition(mark)[0] for mark in (" | ", " - ", " – ", " — ", " · "))
    return [normalise(form).casefold() for form in (title, *filter(None, shorter))]


def _known_article(directory: Directory, seen: Sighting) -> Entry | None:
    for name in seen.aliases:
        if (alias := directory.get(name)) is None:
            continue
        entry = alias.entry
        if alias.is_firm and name == seen.id_alias:
            return entry
        is_another_story = seen.own_id and entry.has_own_id
        if not is_another_story and (alias.is_firm or titles_agree(entry.title, seen.title)):
            return entry
    return None


def _has_false_canonical(directory: Directory, seen: Sighting) -> bool:
    """Some templates name one list page as the canonical URL of every story."""
    if seen.canonical is None or seen.canonical.alias == seen.location.alias:
        return False
    if (target := directory.owner(seen.canonical.alias)) is None:
        return False
    if target.kind == "page":
        return seen.kind != "page"
    here = directory.get(seen.location.alias)
    return (
        urls.looks_like_section(seen.canonical.address)
        and not (here and here.entry is target)
        and bool(target.title and seen.title)
        and not titles_agree(target.title, seen.title)
    )
