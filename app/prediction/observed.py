"""How a site's articles were read: the tracker's views and imported history, pooled."""

from collections.abc import Sequence

import numpy as np

from app.accounts.sites import Site
from app.base.database import Connection
from app.pageviews.sums import totals_by_article
from models_core.engagement.targets import DEEP, TARGETS, Outcomes
from models_core.reading.totals import Total


def observed_outcomes(
    conn: Connection, site: Site, keys: Sequence[int] | None = None
) -> tuple[list[int], Outcomes]:
    """The articles that have figures, of the site or of `keys`, and a row for each."""
    sources = conn.execute(
        f"""SELECT article_id, views, {", ".join(TARGETS)}
            FROM article_history JOIN articles ON id = article_id
            WHERE site_id = %(site)s AND (%(keys)s::int[] IS NULL OR id = ANY(%(keys)s::int[]))""",
        {"site": site.id, "keys": None if keys is None else list(keys)},
    ).fetchall()
    for key, totals in totals_by_article(conn, site, keys).items():
        shares = totals.levels / totals.views
        read_rate = totals.levels[DEEP:].sum() / totals.views
        sources.append((key, totals.views, *shares, totals.mean(Total.DWELL_MS), read_rate))

    table = np.array(sources, float).reshape(-1, 2 + len(TARGETS))
    found, row_of = np.unique(table[:, 0].astype(int), return_inverse=True)
    values = table[:, 2:]
    behind = table[:, [1]] * ~np.isnan(values)
    sums, views = np.zeros((2, len(found), len(TARGETS)))
    np.add.at(sums, row_of, behind * np.nan_to_num(values))
    np.add.at(views, row_of, behind)
    return found.tolist(), Outcomes(sums / np.where(views, views, np.nan), views)
