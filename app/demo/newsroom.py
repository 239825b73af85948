"""Publishes the demo's articles, and gives each the traits that simulated readers respond to."""

import math
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import quote

from app.accounts.sites import Site
from app.articles.catalogue import articles_by_key, list_articles
from app.articles.document import join_hashes, make_block
from app.articles.editing import ArticleDetails, article_details
from app.articles.records import ArticleRecord
from app.articles.store import store_articles
from app.base.database import Connection
from app.base.errors import BadInput
from app.demo.scrolling import Story, StoryLink
from app.demo.writing import write_pieces
from app.quality.labels import Judgement, store_labels
from app.transfer.importing import run_import
from app.transfer.kinds import import_kind
from models_core.reading.traces import IMAGE, VIDEO

DAY = 24 * 3600
DAYS = 30
MOST_STORIES = 300
MOST_PARAGRAPHS = 300
RATERS = ("simulated-1", "simulated-2", "simulated-3")
LABELLED_SHARE = 0.7


def publish_generated(conn: Connection, site: Site, random: Random, base: str) -> list[Story]:
    pieces = write_pieces(random)
    keys = store_articles(conn, site, (piece.record for piece in pieces))
    articles = articles_by_key(conn, site, keys)
    details = [article_details(conn, site, articles[key]) for key in keys]
    return _publish(conn, site, random, base, details, [piece.traits for piece in pieces])


def publish_file(
    conn: Connection, site: Site, random: Random, base: str, path: Path
) -> list[Story]:
    """The file is imported whole. Readers come to some of its articles, however many it has."""
    run_import(conn, site, import_kind("articles"), path)
    articles = list_articles(conn, site, limit=10 * MOST_STORIES).articles
    random.shuffle(articles)
    details: list[ArticleDetails] = []
    while articles and len(details) < MOST_STORIES:
        if (article := article_details(conn, site, articles.pop())).paragraphs:
            details.append(article)
    if not details:
        raise BadInput(f"{path} has no article with a `text` or `html` for anyone to read.")
    details.sort(key=lambda article: (article.published or article.first_seen, article.key))
    traits = [
        {"appeal": Random(article.section or "").gauss(0, 0.5) + random.gauss(0, 0.4)}
        for article in details
    ]
    return _publish(conn, site, random, base, details, traits)


def page_url(base: str, article_id: str) -> str:
    return f"{base}/news/{quote(article_id, safe='')}"


def _publish(
    conn: Connection,
    site: Site,
    random: Random,
    base: str,
    articles: list[ArticleDetails],
    traits: list[dict[str, Any]],
) -> list[Story]:
    """Spreads them over the demo's days, and moves them to the demo's own pages."""
    first = time.time() - (DAYS + 2) * DAY
    step = (DAYS + 1.8) * DAY / max(len(articles) - 1, 1)
    stories = [
        replace(_story(random, article, base, first + step * number), **traits[number])
        for number, article in enumerate(articles)
    ]
    moved = (
        ArticleRecord(id=s.id, url=s.url, published=datetime.fromtimestamp(s.published_at, UTC))
        for s in stories
    )
    store_articles(conn, site, moved)
    labels = {
        (article.key, rater): _judgement(random, story.appeal)
        for article, story in zip(articles, stories, strict=True)
        if random.random() < LABELLED_SHARE
        for rater in RATERS
    }
    store_labels(conn, site, labels)
    return stories


def _story(random: Random, article: ArticleDetails, base: str, published_at: float) -> Story:
    blocks = [make_block(text or "") for text in article.paragraphs or []][:MOST_PARAGRAPHS]
    return Story(
        id=article.id,
        url=page_url(base, article.id),
        title=(article.title or "")[:300],
        letters=[block.letters for block in blocks],
        hashes=join_hashes(block.hash for block in blocks).hex(),
        published_at=published_at,
        popularity=random.lognormvariate(0, 0.5),
        opens_with=random.choice((None, None, IMAGE, IMAGE, VIDEO)),
        for_subscribers=random.random() < 0.05,
        dull_paragraph=random.randrange(2 * len(blocks)),
        hard_paragraph=random.randrange(2 * len(blocks)),
        links=tuple(
            StoryLink(link.paragraph, page_url(base, link.target), _pull(link.text))
            for link in article.links
            if link.target and link.paragraph < len(blocks)
        ),
    )


def _pull(anchor: str) -> float:
    """The same words draw readers alike wherever they stand, which a model can learn."""
    return 0.03 * math.exp(Random(anchor).gauss(0, 0.8))


def _judgement(random: Random, appeal: float) -> Judgement:
    aspects = ("quality", "authenticity", "value", "expression", "headline")
    grades = {name: "high" if random.gauss(appeal, 0.3) > -0.3 else "low" for name in aspects}
    persuasion = min(4, max(1, round(random.gauss(2.2 - 0.7 * appeal, 0.6))))
    return Judgement.model_validate(grades | {"title_persuasion": persuasion})
