"""Ranks an article's links by the model and by its own readers."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles import urls
from app.articles.catalogue import Article
from app.base.database import Connection
from app.links.history import Clicks, history_of, load_clicks, load_reach
from app.links.pages import StoredLink, load_pages, stored_links
from app.links.replies import ArticleLink, ArticleLinks
from app.links.serving import find_articles, id_of, model_in_service, model_name
from app.pageviews.engagement import ArticleName
from models_core.links import interest
from models_core.links.contexts import contexts, period_of
from models_core.links.pages import Anchor, Floats, History, Place, destinations
from models_core.links.texts import read

BEST_LINKS = 3


class Readership(BaseModel):
    """It counts only where training found that place and time matter on the site."""

    country: Annotated[str, Field(pattern="^[A-Za-z]{2}$")] | None = Field(
        None, description="Rank for readers in this country: two letters."
    )
    time: datetime | None = Field(None, description="Rank for readers at this time of the week.")

    def contexts(self, site: Site) -> list[str]:
        time = self.time and self.time.replace(tzinfo=self.time.tzinfo or site.zone)
        return contexts(self.country, period_of(time))


def article_links(
    conn: Connection, site: Site, article: Article, readership: Readership | None = None
) -> ArticleLinks:
    links = stored_links(conn, site, [article.key])[article.key]
    clicks = load_clicks(conn, site, [article.key])[article.key]
    anchors = [link.anchor for link in links]
    reach = load_reach(conn, site, article)
    # With corrections, the markup is known, and an edit has taken the links out.
    grouped = destinations(anchors) if anchors or reach.corrections else _clicked_only(clicks)
    history, tracked = history_of(grouped, clicks, reach)
    targets = find_articles(conn, list(grouped))

    if (served := model_in_service(conn, site)) and len(links) > 1:
        model = served.model.model
        [page] = load_pages(conn, site, [article.key], with_links=False)
        text = read(page._replace(anchors=anchors))
        fresh = served.model.fresh_profiles(conn, site, list(targets.values()))
        predicted = model.predict(text, model.archive.lexicon.profiles([text])[0], fresh)
        exposures = interest.exposure(history, interest.reach_at(model.reach, text.depths))
        scores = interest.blend(predicted, history.clicks, exposures, model.ranker.prior_clicks)
        if readership:
            scores = model.for_audience(scores, text, readership.contexts(site), fresh)
    else:
        count = len(grouped)
        predicted = interest.shares_of(interest.first_links_first(count) * bool(links))
        exposures = interest.exposure(history) if links else np.ones(count)
        scores = interest.blend(predicted, history.clicks, exposures, interest.UNTRAINED_PRIOR)

    is_seen = bool(links and reach.views)
    is_low = [all(x.paragraph in reach.seldom_reached for x in own) for own in grouped.values()]
    rows = _figures(history, tracked, predicted, scores, is_low, is_seen)
    figures = dict(zip(grouped, rows, strict=True))
    replies = [
        ArticleLink(target=id_of(targets, place), **wording, **figures[place])
        for place, wording in _wordings(site, links, list(grouped), targets)
    ]
    return ArticleLinks(
        article=ArticleName(id=article.id, url=article.url, title=article.title),
        model=model_name(served),
        views=reach.views,
        links=sorted(replies, key=lambda link: -link.score),
    )


def _clicked_only(clicks: Sequence[Clicks]) -> dict[Place, list[Anchor]]:
    """While an article's markup is unknown, the links that readers clicked are all that we know."""
    return destinations([Anchor(row.place, "", -1, 0) for row in clicks])


def _figures(
    history: History,
    tracked: Floats,
    predicted: Floats,
    scores: Floats,
    is_low: list[bool],
    is_seen: bool,
) -> list[dict[str, Any]]:
    is_best = (np.argsort(np.argsort(-scores)) < BEST_LINKS) & (scores * len(scores) > 1)
    move_up = is_best & np.array(is_low, bool)
    columns = scores, predicted, history.clicks, tracked, history.seen, move_up
    return [
        {
            "score": score,
            "predicted": expected,
            "clicks": clicks,
            "seen": seen if is_seen else None,
            "click_rate": own / seen if is_seen and seen else None,
            "move_up": should_move,
        }
        for score, expected, clicks, own, seen, should_move in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]


def _wordings(
    site: Site, links: Sequence[StoredLink], places: Sequence[Place], targets: dict[Place, Any]
) -> list[tuple[Place, dict[str, Any]]]:
    if links:
        return [
            (anchor.place, {"url": url, "text": anchor.text, "paragraph": anchor.paragraph})
            for url, _, anchor in links
        ]
    unknown = {"text": None, "paragraph": None}
    return [(place, unknown | {"url": _url(site, place, targets)}) for place in places]


def _url(site: Site, place: Place, targets: dict[Place, Any]) -> str | None:
    if place in targets:
        return targets[place].url
    return urls.absolute(place, urls.home_page(site)) if isinstance(place, str) else None
