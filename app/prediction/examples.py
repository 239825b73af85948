"""The articles that a site's model can learn from."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from app.accounts.sites import Site
from app.articles.corpus import ArticleText, stream_texts
from app.articles.document import Document
from app.base.database import Connection
from app.base.errors import NotEnoughData
from app.prediction.observed import observed_outcomes
from models_core.engagement.draft import Draft, Medium
from models_core.engagement.targets import MIN_ARTICLES, MIN_VIEWS, Outcomes

MAX_ARTICLES = 20_000


@dataclass(frozen=True)
class Examples:
    keys: list[int]
    """Oldest first."""
    outcomes: Outcomes


def draft_of(title: str | None, body: ArticleText | Document) -> Draft:
    paragraphs = body.paragraphs
    before = [0, *accumulate(map(len, paragraphs))]
    media = (
        Medium(is_video, before[min(position, len(paragraphs))] / max(before[-1], 1), *size)
        for is_video, position, *size in body.media
    )
    return Draft(title or "", "\n".join(paragraphs), tuple(media))


def find_examples(conn: Connection, site: Site, most: int = MAX_ARTICLES) -> Examples:
    """The newest articles with both a text and figures. Raises NotEnoughData."""
    keys, outcomes = observed_outcomes(conn, site)
    has_views = outcomes.views >= MIN_VIEWS
    row_of = {key: row for row, key in enumerate(keys) if has_views[row].any()}
    # An archive imported without dates is taken to be in order, and older than what followed.
    newest_first = conn.execute(
        """SELECT id FROM articles WHERE id = ANY(%b::int[])
           ORDER BY coalesce(published, created_at) DESC, id DESC""",
        [list(row_of)],
    )
    candidates = [row.id for row in newest_first]
    chosen: list[int] = []
    for start in range(0, len(candidates), most):
        batch = candidates[start : start + most]
        with_text = {a.key for a in stream_texts(conn, site, batch) if any(a.paragraphs)}
        chosen += (key for key in batch if key in with_text)
        if len(chosen) >= most:
            break
    chosen = chosen[:most][::-1]

    rows = np.array([row_of[key] for key in chosen], np.intp)
    reliable = outcomes[rows].reliable()
    if not reliable.known.any():
        usable = int(has_views[rows].sum(axis=0).max())
        raise NotEnoughData(_shortfall(site, usable, without_text=len(candidates) - len(chosen)))
    (kept,) = np.nonzero(reliable.known.any(axis=1))
    return Examples([chosen[row] for row in kept], reliable[kept])


def _shortfall(site: Site, usable: int, without_text: int) -> str:
    message = (
        f"Predicting needs {MIN_ARTICLES} articles with a text and a measure from {MIN_VIEWS} or "
        f"more views. {site.domain} has {usable}, so it needs {MIN_ARTICLES - usable} more. "
    )
    if without_text:
        return message + (
            f"Articles with views but no text: {without_text:,}. Add their texts with: "
            f"readgauge import articles FILE --site {site.domain}"
        )
    return message + (
        "Wait for readers, or add your former tool's figures with: "
        f"readgauge import history FILE --site {site.domain}"
    )
