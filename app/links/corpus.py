"""Loads a site's articles and clicks for training and evaluation."""

from collections.abc import Iterator

from app.accounts.sites import Site
from app.articles.bulk import refresh_statistics
from app.articles.catalogue import articles_by_key
from app.base.database import Connection
from app.base.errors import NotEnoughData
from app.links.history import Reach, history_of, load_clicks, load_reach
from app.links.pages import BATCH, load_pages
from app.links.serving import newest_articles
from models_core.links.corpus import Corpus, read_corpus
from models_core.links.examples import Examples, find_examples
from models_core.links.pages import History, Page, destinations

LEAST_EXAMPLES = 20
# Time and memory stay bounded: the newest articles are the archive, and the newest that have
# clicks are learnt from.
MOST_ARTICLES = 20_000
MOST_EXAMPLES = 6000


def load_corpus(conn: Connection, site: Site) -> tuple[Corpus, Examples]:
    """Commits, since fitting takes long."""
    refresh_statistics(conn)
    conn.execute("ANALYZE (SKIP_LOCKED) link_targets")
    conn.commit()
    clicked = _clicked_articles(conn, site)
    _require(len(clicked))
    keys = sorted(
        {*clicked, *(row.key for row in newest_articles(conn, site, MOST_ARTICLES).values())}
    )
    histories: dict[int, History] = {}

    def pages() -> Iterator[Page]:
        for at in range(0, len(keys), BATCH):
            batch = list(load_pages(conn, site, keys[at : at + BATCH]))
            histories.update(_histories(conn, site, [p for p in batch if p.key in clicked]))
            yield from batch

    corpus = read_corpus(pages())
    conn.commit()
    examples = find_examples(corpus, histories)
    _require(len(examples.pages))
    return corpus, examples


def _clicked_articles(conn: Connection, site: Site) -> set[int]:
    rows = conn.execute(
        """SELECT DISTINCT coalesce(merged_into, id) AS key FROM articles
           WHERE site_id = %s AND (SELECT true FROM link_clicks WHERE source_id = id LIMIT 1)
             AND (SELECT true FROM article_links
                  WHERE article_id = coalesce(merged_into, id) AND position = 1)
           ORDER BY key DESC LIMIT %s""",
        [site.id, MOST_EXAMPLES],
    )
    return {row.key for row in rows}


def _histories(conn: Connection, site: Site, pages: list[Page]) -> Iterator[tuple[int, History]]:
    keys = [page.key for page in pages]
    clicks = load_clicks(conn, site, keys, by_context=True)
    query = "SELECT DISTINCT article_id FROM article_sums WHERE article_id = ANY(%b::int[])"
    viewed = articles_by_key(conn, site, [row.article_id for row in conn.execute(query, [keys])])
    for page in pages:
        reach = load_reach(conn, site, viewed[page.key]) if page.key in viewed else Reach()
        yield page.key, history_of(destinations(page.anchors), clicks[page.key], reach)[0]


def _require(count: int) -> None:
    if count < LEAST_EXAMPLES:
        raise NotEnoughData(
            f"Learning which links readers want takes {LEAST_EXAMPLES} articles that have two "
            f"links or more and a click on one; there are {count}. Wait for readers, or import "
            "`articles` with their `html` and then `link-clicks`."
        )
