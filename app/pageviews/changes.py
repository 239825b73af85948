"""The one way in which views change: their rows and every feature's sums, in one transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from app.accounts.sites import Site, thresholds_by_id
from app.articles.versions import stubs
from app.base.database import Connection
from app.base.features import feature_modules
from app.pageviews.views import View, confirm_views, insert_views, update_views
from models_core.reading import Measures, Traces, measure


@dataclass(frozen=True)
class Changes:
    """What a feature's `tally(conn, changes)` adds to its sums. All four are in one order."""

    site: Site
    views: Sequence[View]
    weights: Sequence[int]
    """+1 for a view's new state, −1 for the state that it replaces."""
    traces: Traces
    measures: Measures


def judge(conn: Connection, site: Site, views: Sequence[View]) -> None:
    """Fill in what follows from each view's trace, under the site's thresholds of today."""
    measures = measure(Traces.unpack(view.trace for view in views), site.thresholds)
    stub_versions = stubs(conn, {view.version_id for view in views if view.version_id})
    columns = {
        "level": measures.level,
        "finished": measures.finished,
        "dwell_ms": measures.dwell_ms,
        "engaged_ms": measures.engaged_ms,
        "header_ms": measures.region_ms[:, 0],
        "body_ms": measures.region_ms[:, 1],
        "comments_ms": measures.region_ms[:, 2],
        # As the table will hold them, so that a view that is read back cancels exactly.
        "read_share": measures.read_share.astype(np.float32),
        "reading_ratio": measures.reading_ratio.astype(np.float32),
        "reading_speed": measures.reading_speed.astype(np.float32),
        "direction_changes": measures.direction_changes,
        "intervals": measures.intervals,
    }
    for name, values in columns.items():
        for view, value in zip(views, values.tolist(), strict=True):
            setattr(view, name, value)
    for view in views:
        view.thresholds_id = site.thresholds_id
        if view.article_id is None:
            view.level, view.finished, view.paywalled = None, False, False
        else:
            view.paywalled = view.paywall_declared or view.version_id in stub_versions


def save_views(
    conn: Connection, site: Site, views: Sequence[View], replaced: Sequence[View] = ()
) -> None:
    """Judge and store views. `replaced` holds the stored, locked state of those that are known."""
    judge(conn, site, views)
    before = {view.id: view for view in replaced}
    new, revised, confirmed = [], [], []
    for view in views:
        if (stored := before.get(view.id)) is None:
            new.append(view)
        elif not view.has_figures_of(stored):
            revised.append(view)
        elif view.thresholds_id != stored.thresholds_id:
            # A threshold moves every paragraph's figures the same way. Where the view's own have
            # stayed, so have those, and its part in every sum is right as it is.
            confirmed.append(view)
    former = [before[view.id] for view in revised]
    if new:
        insert_views(conn, new)
    if revised:
        update_views(conn, revised, former)
    if confirmed:
        confirm_views(conn, confirmed, site.thresholds_id)
    _tally(conn, site, [(view, -1) for view in former] + [(view, 1) for view in revised + new])


def remove_views(conn: Connection, site: Site, stored: Sequence[View]) -> None:
    """Delete locked views. Those that still have their trace leave the sums too."""
    query = "DELETE FROM views WHERE id = ANY(%b) AND site_id + 0 = %s"
    conn.execute(query, [[view.id for view in stored], site.id])
    _tally(conn, site, [(view, -1) for view in stored if view.trace])


def _tally(conn: Connection, site: Site, weighted: list[tuple[View, int]]) -> None:
    for changes in _by_thresholds(conn, site, weighted):
        for module in feature_modules("tally"):
            module.tally(conn, changes)


def _by_thresholds(
    conn: Connection, site: Site, weighted: list[tuple[View, int]]
) -> Iterator[Changes]:
    """An old state is taken out as it was put in: under the thresholds of its time."""
    used = {view.thresholds_id for view, _ in weighted}
    for thresholds_id in sorted(used, key=lambda used_id: used_id == site.thresholds_id):
        views, weights = zip(
            *(pair for pair in weighted if pair[0].thresholds_id == thresholds_id), strict=True
        )
        traces = Traces.unpack(view.trace for view in views)
        measures = measure(traces, thresholds_by_id(conn, thresholds_id))
        yield Changes(site, views, weights, traces, measures)
