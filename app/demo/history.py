"""Gives the demo's site a past: a month of simulated readers, and models trained on them."""

import time
from itertools import islice
from random import Random

from app.accounts.sites import Site
from app.base.database import transaction
from app.base.progress import progress_bar
from app.collect.inbox import deliver
from app.demo.newsroom import DAY, DAYS
from app.demo.readers import simulate_views
from app.demo.scrolling import Story
from app.pageviews.worker import BATCH_BEACONS, drain
from app.reports.compaction import settle_site
from app.training import runner
from app.training.schedule import list_trainings

MODELS = ("links", "engagement", "quality", "patterns")


def simulate_past(site: Site, random: Random, stories: list[Story], count: int) -> None:
    now = time.time()
    views = simulate_views(random, site, stories, now - DAYS * DAY, now, count)
    with progress_bar("Simulating 30 days of readers") as show:
        done = 0
        while batch := [view.inbox_row(site) for view in islice(views, BATCH_BEACONS)]:
            with transaction() as conn:
                deliver(conn, batch)
            drain()
            done += len(batch)
            show(done, count)
    settle_site(site.id)
    with transaction() as conn:
        conn.execute("ANALYZE")


def train_models(site: Site) -> None:
    """Here and not as jobs, which yield to all other work and each load their libraries anew."""
    with progress_bar("Training the models") as show:
        for done, kind in enumerate(MODELS, 1):
            runner.run(site.id, kind)
            show(done, len(MODELS))
    with transaction() as conn:
        for training in list_trainings(conn, site):
            if training.state != "done":
                print(f"No {training.kind} model: {training.message}", flush=True)
