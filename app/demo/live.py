"""Keeps simulated readers coming while the demo runs, each sending heartbeats as a browser does."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

import psycopg

from app.accounts.sites import Site
from app.base.database import transaction
from app.collect.inbox import deliver
from app.collect.intake import Intake
from app.collect.refusals import Outcome
from app.demo.readers import SimulatedView, simulate_views
from app.demo.scrolling import Story

HEARTBEAT_SECONDS = 5
PLANNED_SECONDS = 120
VIEWS_A_MINUTE = 8  # More than in its history, so that someone is always reading.


def keep_reading(site: Site, stories: Sequence[Story], stop: threading.Event) -> None:
    random = Random()
    planned_until = time.time() - PLANNED_SECONDS
    views: list[SimulatedView] = []
    while not stop.is_set():
        now = time.time()
        if planned_until < now:
            start = max(planned_until, now - PLANNED_SECONDS)  # The computer may have slept.
            planned_until = now + PLANNED_SECONDS
            count = round(VIEWS_A_MINUTE * (planned_until - start) / 60)
            views += simulate_views(random, site, stories, start, planned_until, count)
        beats = [_as_of(view, now) for view in views if view.started_at < now]
        with suppress(psycopg.OperationalError), transaction() as conn:
            deliver(conn, [view.inbox_row(site, received_at=now) for view in beats])
            Intake(Counter((site.id, Outcome.ACCEPTED, "") for _ in beats)).save(conn)
        views = [view for view in views if view.started_at + view.seconds > now]
        stop.wait(HEARTBEAT_SECONDS)


def _as_of(view: SimulatedView, now: float) -> SimulatedView:
    elapsed_ms = int(1000 * (now - view.started_at))
    beacon = view.beacon | {"seq": elapsed_ms}
    if view.started_at + view.seconds > now:
        unfinished = {"end": 0, "gaps": [], "interactions": 0, "clicks": [], "answers": None}
        beacon |= unfinished | {"stops": list(_stops_within(view.beacon["stops"], elapsed_ms))}
    return replace(view, beacon=beacon)


def _stops_within(stops: Sequence[int], ms: int) -> Iterator[int]:
    for at in range(0, len(stops), 4):
        top, height, length, flags = stops[at : at + 4]
        if ms > 0:
            yield from (top, height, min(length, ms), flags)
        ms -= length
