"""Ranks a draft's links, and suggests more."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.articles import urls
from app.articles.document import Link, parse_draft
from app.articles.identity import find_urls, survivors
from app.articles.records import MAX_BODY_LENGTH, Metadata
from app.base.database import Connection
from app.base.errors import BadInput, TooLarge
from app.base.text import storable
from app.links.pages import day_of
from app.links.places import find_places
from app.links.replies import DraftLinks, ScoredLink, Suggestion
from app.links.serving import find_articles, id_of, model_in_service, model_name, newest_articles
from models_core.links import interest
from models_core.links.codes import padded
from models_core.links.pages import Anchor, Page
from models_core.links.phrases import Phrases, Proposal, match_titles, whole_titles
from models_core.links.texts import read
from models_core.text.words import tokenize

if TYPE_CHECKING:
    from app.links.free_text import FreeText

MOST_LINKS = 5000
# The newest articles, which may have come or changed since training, or precede any.
MOST_FRESH = 1000
MOST_TITLES = 5000

# Not cleaned in any way, since offsets refer to it.
Sent = Annotated[str, Field(max_length=MAX_BODY_LENGTH)]


class LinkDraft(Metadata):
    """With the `url` of a known article, that article is never suggested."""

    text: Sent | None = None
    html: Sent | None = Field(None, description="The body alone. It wins over `text`.")
    limit: int = Field(100, ge=0, le=1000, description="The most suggestions to make.")


def draft_links(conn: Connection, site: Site, draft: LinkDraft) -> DraftLinks:
    from app.links.free_text import FreeText

    sent = draft.html or draft.text or ""
    page, links = _read_draft(conn, site, draft)
    text, free = read(page), FreeText(sent, is_html=bool(draft.html))
    targets = find_articles(conn, text.places)
    barred = [page.key, *(place for place in text.places if isinstance(place, int))]

    if served := model_in_service(conn, site):
        from models_core.links.candidates import Draft

        model = served.model.model
        newest = newest_articles(conn, site, MOST_FRESH)
        fresh = served.model.fresh_profiles(conn, site, list((targets | newest).values()))
        [source] = model.archive.lexicon.profiles([text])
        source["section"] = source["section"] or model.archive.likely_section(source)
        shares = model.predict(text, source, fresh)
        proposals = model.suggester.suggest(Draft(source, free.codes, barred), draft.limit, fresh)
    else:
        shares = interest.shares_of(interest.first_links_first(len(text.places)))
        newest = newest_articles(conn, site, MOST_TITLES)
        titles = _titles(tuple((row.key, row.title) for row in newest.values() if row.title))
        barred += [row.key for row in newest.values() if row.title == draft.title]
        proposals = match_titles(titles, free.codes, barred, draft.limit)

    scores = dict(zip(text.places, shares.tolist(), strict=True))
    scored = [
        ScoredLink(
            target=id_of(targets, anchor.place),
            url=link.url,
            text=link.text,
            paragraph=link.paragraph,
            score=scores[anchor.place],
        )
        for link, anchor in zip(links, page.anchors, strict=True)
    ]
    return DraftLinks(
        model=model_name(served),
        links=sorted(scored, key=lambda link: -link.score),
        suggestions=_suggestions(conn, sent, free, proposals, barred),
    )


def _read_draft(conn: Connection, site: Site, draft: LinkDraft) -> tuple[Page, list[Link]]:
    address = urls.parse_on_site(site, draft.url) if draft.url else None
    base = address.url if address else urls.home_page(site)
    document = parse_draft(html=draft.html, text=storable(draft.text or ""), url=base)
    if not document.blocks:
        raise BadInput("The draft has no words. Give its `text` or its `html`.")
    if len(links := document.links) > MOST_LINKS:
        raise TooLarge(f"The draft has {len(links):,} links. The limit is {MOST_LINKS:,}.")
    aliases = [urls.alias_of(site, link.url) or link.url for link in links]
    places = find_places(conn, site, aliases)
    page = Page(
        key=find_urls(conn, site, [base]).get(base, 0) if address else 0,
        title=draft.title or "",
        paragraphs=document.paragraphs,
        anchors=[
            Anchor(places[alias], link.text, link.paragraph, link.start)
            for alias, link in zip(aliases, links, strict=True)
        ],
        section=draft.section or "",
        tags=draft.tags or (),
        day=day_of(draft.published or datetime.now(UTC)),
    )
    return page, links


@lru_cache(maxsize=4)
def _titles(articles: tuple[tuple[int, str], ...]) -> Phrases:
    keys = np.array([key for key, _ in articles], np.int64)
    return Phrases.of(whole_titles(keys, padded(tokenize(title) for _, title in articles)))


def _suggestions(
    conn: Connection, sent: str, free: "FreeText", proposals: Sequence[Proposal], barred: list[int]
) -> list[Suggestion]:
    """Since training, a target may have been merged into another, or have proved to be a list."""
    merged = survivors(conn, (proposal.key for proposal in proposals))
    keys = [merged.get(proposal.key, proposal.key) for proposal in proposals]
    articles = find_articles(conn, list(set(keys).difference(barred)))
    return [
        Suggestion(
            text=sent[span[0] : span[1]],
            start=span[0],
            end=span[1],
            target=article.id,
            url=article.url,
            title=article.title,
            score=proposal.score,
        )
        for key, proposal in zip(keys, proposals, strict=True)
        if (span := free.locate(proposal.start, proposal.end))
        and (article := articles.pop(key, None))
    ]
