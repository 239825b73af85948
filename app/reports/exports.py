"""Articles, authors, sections and tags as tables, with their figures."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from app.accounts.sites import Site
from app.articles.corpus import stream_texts
from app.base.database import Connection, transaction
from app.reports.adding import Sums
from app.reports.catalogue import Grouping, members_of
from app.reports.figures import Figures
from app.reports.query import Query, names_of
from app.reports.rankings import figures_by_article
from app.reports.selection import article_condition, select
from app.transfer.writing import Table
from models_core.reading import Level

BATCH_ROWS = 2000
BATCH_TEXTS = 100

ARTICLE_COLUMNS: dict[str, type] = {
    "id": str,
    "url": str,
    "title": str,
    "published": datetime,
    "authors": list,
    "section": str,
    "tags": list,
    "kind": str,
}
_MEANS = ("reading_seconds", "dwell_seconds", "engaged_seconds", "read_share", "reading_ratio")
_RATES = ("read_rate", "finish_rate", "recirculation")
FIGURE_COLUMNS: dict[str, type] = {
    "views": int,
    "paywalled_views": int,
    **dict.fromkeys(
        [*names_of(Level), *_MEANS, *_RATES, "usual_read_rate", "usual_finish_rate"], float
    ),
}


def articles_table(conn: Connection, site: Site, query: Query, with_text: bool = False) -> Table:
    """Every article that passes the filters on articles, with the figures of its chosen views."""
    sums = figures_by_article(conn, select(conn, site, query))
    rows = _article_rows(site, article_condition(conn, site, query), sums, with_text)
    return Table(ARTICLE_COLUMNS | FIGURE_COLUMNS | ({"text": str} if with_text else {}), rows)


def groups_table(conn: Connection, site: Site, grouping: Grouping, query: Query) -> Table:
    """Those with views, the most viewed first."""
    articles = figures_by_article(conn, select(conn, site, query))
    members = members_of(conn, site, grouping, articles.keys["article"], "")
    sums = members.add(articles)
    rows = (
        [members.names[group], int(sums["articles"][group]), *_cells(Figures.of(sums.row(group)))]
        for group in np.argsort(-sums["views"], kind="stable")
        if sums["page_views"][group]
    )
    return Table({"name": str, "articles": int} | FIGURE_COLUMNS, rows)


def _cells(figures: Figures) -> list[Any]:
    return [
        figures.views,
        figures.paywalled_views,
        *(rate.share for _, rate in figures.levels),
        *(getattr(figures, name) for name in _MEANS),
        *(getattr(figures, name).share for name in _RATES),
        figures.read_rate.usual,
        figures.finish_rate.usual,
    ]


def _article_rows(
    site: Site, chosen: tuple[str, list[Any]], sums: Sums, with_text: bool
) -> Iterator[list[Any]]:
    condition, values = chosen
    keys, last_key = sums.keys["article"], 0
    unread = _cells(Figures.of(dict.fromkeys(sums.values, 0.0)))
    while True:
        with transaction() as conn:
            batch = conn.execute(
                f"""SELECT id, public_id, url, title, published, authors, section, tags, kind
                    FROM articles a WHERE site_id = %s AND id > %s AND merged_into IS NULL
                    AND kind <> 'page' AND {condition} ORDER BY id LIMIT %s""",
                [site.id, last_key, *values, BATCH_TEXTS if with_text else BATCH_ROWS],
            ).fetchall()
            if not batch:
                return
            stored = stream_texts(conn, site, [row.id for row in batch]) if with_text else ()
            texts = {text.key: "\n\n".join(filter(None, text.paragraphs)) for text in stored}
        for key, *described in batch:
            place = int(np.searchsorted(keys, key))
            has_views = place < len(keys) and keys[place] == key
            cells = _cells(Figures.of(sums.row(place))) if has_views else unread
            yield [*described, *cells, *([texts.get(key)] if with_text else [])]
        last_key = batch[-1].id
