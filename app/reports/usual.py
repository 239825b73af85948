"""What is usual on a site for a length and kind of page and a mix of devices and sources."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.adding import Floats, add_up
from app.reports.cache import Chunk, list_chunks
from app.reports.catalogue import by_article
from app.reports.layouts import CELLS
from app.reports.query import Query
from app.reports.selection import Selection, select
from models_core.usual import usual_shares

USUAL_SUMS = ("usual_shallow", "usual_read", "usual_complete", "usual_finished")
ENOUGH_VIEWS = 20_000
KEPT_FITS = 64

# Chunks never change, so their ids name what was fitted on them.
_known: dict[tuple[bool, frozenset[str]], dict[str, Floats]] = {}


@dataclass(frozen=True)
class UsualRates:
    """One article's views, its rates, and what others would have got with the same audience."""

    views: int
    read_rate: float
    finish_rate: float
    usual_read_rate: float
    usual_finish_rate: float


def usual_by_cell(
    conn: Connection, selection: Selection, names: Iterable[str] = USUAL_SUMS
) -> Mapping[str, Floats]:
    """For `add_up`. Empty if the site has no views to go by."""
    query = selection.query
    everyone = Query().changed(last=query.last, include_paywalled=query.include_paywalled)
    baseline, chunks = _baseline(conn, Selection(selection.site, everyone).recent(conn))
    key = (query.include_paywalled, frozenset(chunk.id for chunk in chunks))
    if (shares := _known.get(key)) is None:
        shares = _fit(conn, baseline)
        if len(_known) >= KEPT_FITS:
            _known.clear()
        _known[key] = shares
    return {name: shares[name] for name in names if shares}


def _baseline(conn: Connection, recent: Selection) -> tuple[Selection, list[Chunk]]:
    """Today, whose chunks change by the second, counts only while the site has little else."""
    chunks, today = (
        list_chunks(conn, recent.site.id, recent.first, recent.last),
        recent.site.today(),
    )
    earlier = [chunk for chunk in chunks if chunk.day < today]
    if sum(chunk.row_count for chunk in earlier) < ENOUGH_VIEWS:
        return recent, chunks
    return recent.during(recent.first, max(chunk.day for chunk in earlier)), earlier


def _fit(conn: Connection, baseline: Selection) -> dict[str, Floats]:
    counted = [name.removeprefix("usual_") for name in USUAL_SUMS]
    found = add_up(conn, baseline, ["cell"], counted)
    cells = found.regrouped(found.keys["cell"], int(np.prod(CELLS)))
    views, shallow, read, complete, finished = (
        cells[name].reshape(CELLS) for name in ["views", *counted]
    )
    if not views.any():
        return {}
    levels = usual_shares(
        np.stack([views - shallow - read, shallow, read - complete, complete], -1)
    )
    shares = {
        "usual_shallow": levels[..., 1],
        "usual_read": levels[..., 2] + levels[..., 3],
        "usual_complete": levels[..., 3],
        "usual_finished": usual_shares(np.stack([finished, views - finished], -1))[..., 0],
    }
    return {name: share.ravel() for name, share in shares.items()}


def usual_rates(
    conn: Connection, site: Site, query: Query | None = None, keys: Iterable[int] | None = None
) -> dict[int, UsualRates]:
    """By article key, for the given articles or all that have views."""
    selection = select(conn, site, query or Query(), keys=None if keys is None else list(keys))
    usual = usual_by_cell(conn, selection, ["usual_read", "usual_finished"])
    if not usual:
        return {}
    articles = by_article(
        conn, site, add_up(conn, selection, ["article"], ["read", "finished"], usual)
    )
    columns = (articles[name].tolist() for name in ["views", "read", "finished", *usual])
    return {
        key: UsualRates(int(views), *(hit / views for hit in hits))
        for key, views, *hits in zip(articles.keys["article"].tolist(), *columns, strict=True)
        if views
    }
