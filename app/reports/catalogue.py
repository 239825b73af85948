"""Sums by article, brought together under articles, authors, sections and tags."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.adding import Sums

Grouping = Literal["authors", "sections", "tags"]

_NAMES = {"authors": "unnest(authors)", "sections": "section", "tags": "unnest(tags)"}
# Above this, reading all of a site's articles is quicker than looking each one up.
_MOST_LOOKUPS = 5000


@dataclass(frozen=True)
class Members:
    """Named groups of articles. `groups` and `articles` hold a pair for each membership."""

    names: list[str]
    groups: NDArray[np.intp]
    articles: NDArray[Any]

    def add(self, articles: Sums) -> Sums:
        """From the result of `by_article`. Adds `articles`, the number that had views."""
        import pyarrow as pa
        import pyarrow.compute as pc

        keys = articles.keys["article"]
        places = pc.index_in(self.articles, pa.array(keys, pa.int32()))
        rows = places.fill_null(-1).to_numpy().astype(np.intp)
        counted = Sums({}, articles.values | {"articles": np.ones(len(keys))})
        return counted.regrouped(self.groups[rows >= 0], len(self.names), rows[rows >= 0])


def with_merged(conn: Connection, keys: list[int]) -> NDArray[Any]:
    """A merged article's facts keep its key until its views have been moved."""
    query = "SELECT id FROM articles WHERE merged_into = ANY(%b::int[])"
    return np.array([*keys, *(row.id for row in conn.execute(query, [keys]))], np.int32)


def surviving(conn: Connection, site: Site, keys: NDArray[Any]) -> NDArray[Any]:
    query = "SELECT id, merged_into FROM articles WHERE merged_into IS NOT NULL AND site_id = %s"
    moved = dict(conn.execute(query, [site.id]).fetchall())
    survivors, is_merged = keys.copy(), np.isin(keys, list(moved))
    survivors[is_merged] = [moved[key] for key in keys[is_merged].tolist()]
    return survivors


def by_article(conn: Connection, site: Site, found: Sums) -> Sums:
    """In order of key, with merged articles folded in and other pages left out."""
    lists = conn.execute("SELECT id FROM articles WHERE site_id = %s AND kind = 'page'", [site.id])
    rows = np.flatnonzero(~np.isin(found.keys["article"], [0, *(row.id for row in lists)]))
    keys, groups = np.unique(
        surviving(conn, site, found.keys["article"][rows]), return_inverse=True
    )
    return Sums({"article": keys}, found.regrouped(groups, len(keys), rows).values)


def members_of(
    conn: Connection, site: Site, grouping: Grouping, keys: NDArray[Any], search: str
) -> Members:
    """The groups that these articles are in, by name, perhaps with other articles too."""
    rows = conn.execute(
        f"""SELECT name, string_agg(int4send(id), '') AS keys FROM (
                SELECT id, {_NAMES[grouping]} AS name FROM articles
                WHERE site_id = %(site)s AND (%(all)s OR id = ANY(%(keys)b::int[]))) AS named
            WHERE name <> '' GROUP BY name""",
        {
            "site": site.id,
            "all": len(keys) > _MOST_LOOKUPS,
            "keys": keys.tolist() if len(keys) <= _MOST_LOOKUPS else [],
        },
        binary=True,
    )
    words = search.casefold().split()
    found = sorted(row for row in rows if all(word in row.name.casefold() for word in words))
    return Members(
        [row.name for row in found],
        np.repeat(np.arange(len(found)), [len(row.keys) // 4 for row in found]),
        np.frombuffer(b"".join(row.keys for row in found), ">i4").astype(np.int32),
    )
