"""Drains the inbox into views. Any number of workers may run: each locks the shards it takes."""

import random
import threading
import time
from collections import defaultdict
from collections.abc import Sequence

import psycopg

from app.accounts.sites import Site, list_sites
from app.base.database import Connection, Lock, one, transaction
from app.base.logs import log
from app.collect.inbox import SHARDS
from app.pageviews.counting import count
from app.pageviews.eviction import evict_stalled
from app.pageviews.open_views import OpenView, absorb_inbox, close_views, silent_views
from app.pageviews.set_aside import put_aside
from app.pageviews.vacuuming import keep_vacuuming

BATCH_BEACONS = 20_000
SMALLEST_BATCH = 500
PAUSE_SECONDS = 0.5
# Looking for silent views reads the whole table of open ones, so a busy worker does it less often.
SILENCE_CHECK_SECONDS, BUSY_SILENCE_CHECK_SECONDS = 1.5, 10
# No step of a batch takes nearly as long, in the worker or in the database.
STALL_SECONDS = 20


def count_views(stop: threading.Event) -> None:
    """Run until `stop` is set, through any outage of the database."""
    silence_due = evicted = 0.0
    failing, has_worked = False, threading.Event()
    # Beside the counting, which would otherwise wait seconds for a large table of open views.
    threading.Thread(target=keep_vacuuming, args=[stop, has_worked], daemon=True).start()
    limit = BATCH_BEACONS
    while not stop.is_set():
        started, is_behind = time.monotonic(), False
        try:
            if started - evicted >= STALL_SECONDS / 4:
                with transaction(patience=STALL_SECONDS) as conn:
                    evict_stalled(conn, STALL_SECONDS)
                evicted = started
            look_for_silence = started >= silence_due
            work = drain_batch(limit, look_for_silence=look_for_silence, patience=STALL_SECONDS)
            is_behind, limit = work == limit, min(2 * limit, BATCH_BEACONS)
            if look_for_silence and not is_behind:
                rest = min(15 * (time.monotonic() - started), BUSY_SILENCE_CHECK_SECONDS)
                silence_due = started + max(rest, SILENCE_CHECK_SECONDS)
            if work:
                has_worked.set()
            failing = False
        except Exception as error:
            if not failing:
                trace = not _is_passing(error) and error
                log.error("Counting views has paused", cause=str(error), exc_info=trace)
            # On a starved machine, a full batch might run out of time or memory at every try.
            failing, limit = True, max(limit // 4, SMALLEST_BATCH)
        if not is_behind:
            stop.wait(PAUSE_SECONDS)


def drain() -> None:
    """Count all that is waiting now."""
    while drain_batch(BATCH_BEACONS):
        pass


def drain_batch(
    limit: int = BATCH_BEACONS, *, look_for_silence: bool = True, patience: float | None = None
) -> int:
    """One transaction's work. Returns how many beacons and silent views it dealt with."""
    with transaction(patience=patience) as conn:
        # The queue tables fill and empty by the second, so their statistics always mislead.
        conn.execute(
            """SET LOCAL jit = off; SET LOCAL work_mem = '64MB';
               SET LOCAL max_parallel_workers_per_gather = 0"""
        )
        room = limit
        emptied: list[int] = []
        views: list[OpenView] = []
        for shard in random.sample(range(SHARDS), SHARDS):
            if room and _try_lock(conn, shard):
                taken, changed = absorb_inbox(conn, shard, room)
                views += changed
                room -= taken
                if room:
                    emptied.append(shard)
        if look_for_silence and emptied and room:
            silent = silent_views(conn, emptied, room)
            views += silent
            room -= len(silent)

        by_site: dict[int, dict[object, OpenView]] = defaultdict(dict)
        for view in views:
            by_site[view.site_id][view.view] = view
        sites = {site.id: site for site in list_sites(conn)} if views else {}
        for site_id, of_site in sorted(by_site.items()):
            if site_id in sites:
                _count_or_set_aside(conn, sites[site_id], list(of_site.values()))
            else:
                close_views(conn, site_id, list(of_site.values()))
    return limit - room


def _try_lock(conn: Connection, shard: int) -> bool:
    query = "SELECT pg_try_advisory_xact_lock(%s::int, %s::int) AS held"
    return one(conn, query, [int(Lock.INBOX_SHARD), shard]).held


def _count_or_set_aside(conn: Connection, site: Site, views: Sequence[OpenView]) -> None:
    """Halve a failing batch until the views at fault stand alone."""
    try:
        with conn.transaction():
            count(conn, site, views)
    except Exception as error:
        if conn.closed or _is_passing(error):
            raise
        if len(views) == 1:
            put_aside(conn, views[0], error)
            return
        middle = len(views) // 2
        _count_or_set_aside(conn, site, views[:middle])
        _count_or_set_aside(conn, site, views[middle:])


def _is_passing(error: Exception) -> bool:
    """Whether the fault is the machine's (an outage, a deadlock, a full disk) and no beacon's."""
    if isinstance(error, psycopg.errors.ProgramLimitExceeded):
        return False
    return isinstance(
        error,
        psycopg.OperationalError | psycopg.errors.ReadOnlySqlTransaction | OSError | MemoryError,
    )
