from datetime import date

from app.accounts.sites import Site
from app.base.database import Connection, transaction
from app.base.jobs import job
from app.reports import cache, compaction
from app.training.schedule import scheduled_training


@job("reports.compact", cron="* * * * *")
def compact() -> None:
    compaction.compact_all()
    with transaction() as conn:
        cache.prune(conn)


@job(compaction.COMPACT_DAY_JOB, retries=0)
def compact_day(site_id: int, day: str) -> None:
    compaction.compact_day(site_id, date.fromisoformat(day), settle=False)


@scheduled_training("patterns", cron="50 2 * * *")
def train(conn: Connection, site: Site) -> None:
    from app.reports.patterns import train_patterns

    train_patterns(conn, site)
