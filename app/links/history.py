"""What readers did with an article's links: which they saw, and which they clicked."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from app.accounts.sites import Site
from app.articles.catalogue import Article
from app.base.database import Connection
from app.links.places import find_places, find_targets
from app.pageviews.engagement import paragraph_figures
from app.pageviews.sums import article_sums, with_merged
from models_core.links.contexts import contexts
from models_core.links.pages import Anchor, Floats, History, Place
from models_core.reading.totals import Totals

VIEWS_TO_ADVISE = 20


class Clicks(NamedTuple):
    place: Place
    clicks: int
    tracked: int
    contexts: Sequence[str] = ()


class Reach(NamedTuple):
    views: int = 0
    paragraphs: Sequence[int] = ()
    """How many of the views had each on screen."""
    seldom_reached: Container[int] = ()
    corrections: Mapping[Place, int] = {}
    """For the views from before a link came to its paragraph."""

    def of(self, links: Sequence[Anchor]) -> int:
        """The views that reached the most seen of their paragraphs."""
        known = range(len(self.paragraphs))
        return max((self.paragraphs[x.paragraph] for x in links if x.paragraph in known), default=0)


def load_clicks(
    conn: Connection, site: Site, keys: Sequence[int], *, by_context: bool = False
) -> dict[int, list[Clicks]]:
    """For each of the articles, with those that were merged into it."""
    rows = conn.execute(
        f"""SELECT source, c.* FROM (
                SELECT id, id AS source FROM unnest(%(keys)b::int[]) AS id UNION ALL
                SELECT id, merged_into FROM articles WHERE merged_into = ANY(%(keys)b::int[])) AS a,
            LATERAL (
                SELECT target_id, sum(clicks)::int8 AS clicks,
                       coalesce(sum(clicks) FILTER (WHERE NOT imported), 0)::int8 AS tracked,
                       {"country, period" if by_context else "'' AS country, -1 AS period"}
                FROM link_clicks WHERE source_id = a.id GROUP BY 1, 4, 5) AS c""",
        {"keys": keys},
        binary=True,
    ).fetchall()
    places = find_targets(conn, site, (row.target_id for row in rows))
    found = defaultdict(list)
    for source, target, clicks, tracked, country, period in rows:
        found[source].append(Clicks(places[target], clicks, tracked, contexts(country, period)))
    return found


def load_reach(conn: Connection, site: Site, article: Article) -> Reach:
    """Paywalled views count too: they see the first links, and click them."""
    sums, paywalled = article_sums(conn, with_merged(conn, article.key), None, None)
    for version_id, packed in paywalled.items():
        sums[version_id] += packed
    if not sums:
        return Reach()
    views = Totals.unpack_scalars(totals for packed in sums.values() for totals in packed).views
    paragraphs = paragraph_figures(conn, article, sums)
    return Reach(
        views,
        [round((p.reached or 0) * p.views) for p in paragraphs],
        {p.index for p in paragraphs if p.views >= VIEWS_TO_ADVISE and (p.reached or 0) < 0.5},
        _corrections(conn, site, article),
    )


def _corrections(conn: Connection, site: Site, article: Article) -> Counter[Place]:
    query = "SELECT alias, views FROM link_corrections WHERE article_id = %s"
    rows = conn.execute(query, [article.key]).fetchall()
    places = find_places(conn, site, (row.alias for row in rows)) if rows else {}
    corrections: Counter[Place] = Counter()
    for alias, views in rows:
        corrections[places[alias]] += views
    return corrections


def history_of(
    grouped: Mapping[Place, Sequence[Anchor]], clicks: Sequence[Clicks], reach: Reach
) -> tuple[History, Floats]:
    """Also gives the tracked clicks alone."""
    columns = {place: column for column, place in enumerate(grouped)}
    total, tracked = np.zeros((2, len(columns)))
    by_context: dict[str, Floats] = defaultdict(lambda: np.zeros(len(columns)))
    for row in clicks:
        if (column := columns.get(row.place)) is not None:
            total[column] += row.clicks
            tracked[column] += row.tracked
            for context in row.contexts:
                by_context[context][column] += row.clicks
    seen = [
        min(reach.of(links) + reach.corrections.get(place, 0), reach.views)
        for place, links in grouped.items()
    ]
    # Whoever clicked a link saw it, though its paragraph may have been rewritten since.
    return History(total, np.maximum(seen, tracked), reach.views, dict(by_context)), tracked
