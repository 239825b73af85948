"""Gives the demo's site a past: a month of simulated readers, and models trained on them."""

import time
from concurrent.futures import ThreadPoolExecutor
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
from app.training.jobs import train_in_subprocess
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
    with progress_bar("Training the models") as show, ThreadPoolExecutor(2) as pool:
        trained = pool.map(lambda kind: train_in_subprocess(site.id, kind), MODELS)
        for done, _ in enumerate(trained, 1):
            show(done, len(MODELS))
    with transaction() as conn:
        for training in list_trainings(conn, site):
            if training.state != "done":
                print(f"No {training.kind} model: {training.message}", flush=True)
