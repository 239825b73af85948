"""Articles, authors, sections and tags as tables, with their figures."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from app.accounts.sites import Site
from app.articles.corpus import stream_texts
from app.base.database import Connection, one, transaction
from app.reports.adding import Sums
from app.reports.catalogue import Grouping, members_of
from app.reports.figures import Figures
from app.reports.query import Query, names_of
from app.reports.rankings import SortedQuery, figures_by_article, ranked_rows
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
    condition, values = article_condition(conn, site, query)
    (keys,) = one(
        conn,
        f"""SELECT ARRAY(SELECT id FROM articles a WHERE site_id = %s AND merged_into IS NULL
                         AND kind <> 'page' AND {condition} ORDER BY id)""",
        [site.id, *values],
    )
    return _table_of(site, keys, sums, with_text)


def ranked_articles_table(
    conn: Connection, site: Site, query: SortedQuery, with_text: bool = False
) -> Table:
    """The rows of the ranking, all its pages in one."""
    sums = figures_by_article(conn, select(conn, site, query, query.search))
    return _table_of(site, sums.keys["article"][ranked_rows(sums, query)].tolist(), sums, with_text)


def groups_table(conn: Connection, site: Site, grouping: Grouping, query: SortedQuery) -> Table:
    """The rows of the ranking, all its pages in one."""
    articles = figures_by_article(conn, select(conn, site, query))
    members = members_of(conn, site, grouping, articles.keys["article"], query.search)
    sums = members.add(articles)
    rows = (
        [members.names[group], int(sums["articles"][group]), *_cells(Figures.of(sums.row(group)))]
        for group in ranked_rows(sums, query)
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


def _table_of(site: Site, keys: list[int], sums: Sums, with_text: bool) -> Table:
    columns = ARTICLE_COLUMNS | FIGURE_COLUMNS | ({"text": str} if with_text else {})
    return Table(columns, _article_rows(site, keys, sums, with_text))


def _article_rows(site: Site, keys: list[int], sums: Sums, with_text: bool) -> Iterator[list[Any]]:
    viewed, size = sums.keys["article"], BATCH_TEXTS if with_text else BATCH_ROWS
    unread = _cells(Figures.of(dict.fromkeys(sums.values, 0.0)))
    for start in range(0, len(keys), size):
        batch = keys[start : start + size]
        with transaction() as conn:
            rows = conn.execute(
                """SELECT id, public_id, url, title, published, authors, section, tags, kind
                   FROM unnest(%b::int[]) WITH ORDINALITY AS wanted (id, place)
                   JOIN articles USING (id) ORDER BY place""",
                [batch],
            ).fetchall()
            stored = stream_texts(conn, site, batch) if with_text else ()
            texts = {text.key: "\n\n".join(filter(None, text.paragraphs)) for text in stored}
        for key, *described in rows:
            place = int(np.searchsorted(viewed, key))
            has_views = place < len(viewed) and viewed[place] == key
            cells = _cells(Figures.of(sums.row(place))) if has_views else unread
            yield [*described, *cells, *([texts.get(key)] if with_text else [])]
