import asyncio

from app.base import jobs
from app.base.database import one
from app.operations.retention import Retention, set_retention
from app.training.schedule import TRAIN_JOB, list_trainings
from tests.processes import wait_for


def test_every_schedule_fires_its_job(conn, site, read, monkeypatch):
    # A worker makes up for a time that it has only just missed. Here that is each one's last.
    monkeypatch.setattr(jobs.queue, "periodic_defaults", {"max_delay": 25 * 3600})
    read(site, 100)
    set_retention(conn, site, Retention(view_months=1))
    # Trainings take seconds, so they are left waiting behind this one.
    jobs.defer(conn, TRAIN_JOB, one_at_a_time=TRAIN_JOB, priority=1, delay_seconds=3600)

    def all_have_run():
        fired = {row.task_name for row in conn.execute("TABLE procrastinate_periodic_defers")}
        scheduled = {name for name, _ in jobs.queue.periodic_registry.periodic_tasks}
        query = "SELECT status FROM procrastinate_jobs WHERE task_name = ANY(%s)"
        unfinished = {row.status for row in conn.execute(query, [list(scheduled)])}
        assert "failed" not in unfinished
        return fired == scheduled and not unfinished

    async def work():
        worker = asyncio.create_task(jobs.run_jobs(wait=True))
        await asyncio.to_thread(wait_for, all_have_run)
        while not worker.done():
            worker.cancel()
            await asyncio.wait([worker], timeout=0.5)

    asyncio.run(work())
    assert one(conn, "SELECT count(*) FROM views").count == 0
    queued = [training.kind for training in list_trainings(conn, site)]
    assert queued == ["engagement", "links", "patterns", "quality"]
