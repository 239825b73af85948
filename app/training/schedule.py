"""Training in the background: on a schedule, or when somebody asks for it."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.accounts.sites import Site, list_sites
from app.base.database import Connection, transaction
from app.base.errors import NotFound
from app.base.features import feature_modules
from app.base.jobs import defer, job

Trainer = Callable[[Connection, Site], object]
State = Literal["queued", "running", "done", "not_enough_data", "failed"]

TRAIN_JOB = "training.train"

_trainers: dict[str, Trainer] = {}


class Training(BaseModel):
    kind: str
    state: State
    message: str | None = Field(description="What is missing, or what went wrong.")
    changed_at: datetime


def scheduled_training(kind: str, *, cron: str) -> Callable[[Trainer], Trainer]:
    """In a feature's jobs.py, register `train(conn, site)` to run for each site on a schedule.

    It runs in a process of its own, and may raise NotEnoughData.
    """

    def register(train: Trainer) -> Trainer:
        _trainers[kind] = train

        @job(f"training.schedule_{kind}", cron=cron)
        def queue_every_site() -> None:
            with transaction() as conn:
                for site in list_sites(conn):
                    _queue(conn, site, kind, priority=-1)

        return train

    return register


def trainer(kind: str) -> Trainer:
    feature_modules("jobs")
    if kind not in _trainers:
        raise NotFound(f"There is no such kind of model. Choose from {', '.join(_trainers)}.")
    return _trainers[kind]


def queue_training(conn: Connection, site: Site, kind: str) -> None:
    """Have the worker train this model as soon as it can, ahead of scheduled trainings."""
    trainer(kind)
    _queue(conn, site, kind, priority=0)


def list_trainings(conn: Connection, site: Site) -> list[Training]:
    """The latest background training of each kind."""
    rows = conn.execute(
        """SELECT kind, state, message, changed_at FROM trainings
           WHERE site_id = %s AND state IS NOT NULL ORDER BY kind""",
        [site.id],
    )
    return [Training(**row._asdict()) for row in rows]


def record_state(
    conn: Connection, site_id: int, kind: str, state: State, message: str | None = None
) -> None:
    conn.execute(
        """INSERT INTO trainings (site_id, kind, state, message)
           SELECT id, %s, %s, %s FROM sites WHERE id = %s
           ON CONFLICT (site_id, kind) DO UPDATE
           SET state = excluded.state, message = excluded.message, changed_at = now()""",
        [kind, state, message, site_id],
    )


def _queue(conn: Connection, site: Site, kind: str, priority: int) -> None:
    record_state(conn, site.id, kind, "queued")
    # One at a time: each may take every core, and the worker's other jobs need their slots.
    defer(conn, TRAIN_JOB, priority=priority, one_at_a_time=TRAIN_JOB, site_id=site.id, kind=kind)
