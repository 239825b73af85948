import pytest

from app.base.database import transaction
from app.base.job_recovery import MAX_ATTEMPTS, forget_failed_jobs, retry_stalled_jobs
from app.base.jobs import defer, ended_runs, job


@job("tests.fail_after_queueing_a_twin")
def fail_after_queueing_a_twin():
    with transaction() as conn:
        defer(conn, "tests.fail_after_queueing_a_twin", delay_seconds=600)
    raise ZeroDivisionError


def take_job(conn, silent_seconds, attempts=0):
    """A job that a worker took, which has been silent since."""
    defer(conn, "tests.taken")
    return conn.execute(
        """WITH worker AS (INSERT INTO procrastinate_workers (last_heartbeat)
                           VALUES (now() - make_interval(secs => %s)) RETURNING id)
           UPDATE procrastinate_jobs SET status = 'doing', attempts = %s, worker_id = worker.id
           FROM worker WHERE status = 'todo' RETURNING procrastinate_jobs.id""",
        [silent_seconds, attempts],
    ).fetchone()[0]


def states(conn):
    return [row.status for row in conn.execute("SELECT status FROM procrastinate_jobs ORDER BY id")]


@pytest.mark.parametrize(
    ("silent_seconds", "attempts", "state"),
    [(1, 0, "doing"), (60, 0, "todo"), (60, MAX_ATTEMPTS, "failed")],
)
def test_the_job_of_a_killed_worker_is_retried_but_not_for_ever(
    conn, silent_seconds, attempts, state
):
    take_job(conn, silent_seconds, attempts)
    defer(conn, "tests.taken")
    retry_stalled_jobs(conn)
    assert states(conn) == [state, "todo"]


def test_a_job_whose_end_the_queue_missed_is_retried(conn):
    job_id = take_job(conn, 1, attempts=1)
    retry_stalled_jobs(conn, [(job_id, 0)])
    assert states(conn) == ["doing"]
    retry_stalled_jobs(conn, [(job_id, 1)])
    assert states(conn) == ["todo"]


def test_a_failed_job_is_retried_beside_a_waiting_twin(conn, run_jobs):
    defer(conn, "tests.fail_after_queueing_a_twin")
    run_jobs()
    query = "SELECT status, attempts FROM procrastinate_jobs WHERE task_name ^@ 'tests' ORDER BY id"
    assert conn.execute(query).fetchall() == [("todo", 1), ("todo", 0)]
    assert (1, 0) in ended_runs


def test_failed_jobs_are_forgotten_after_two_weeks(conn):
    take_job(conn, 60, MAX_ATTEMPTS)
    defer(conn, "tests.taken")
    retry_stalled_jobs(conn)
    forget_failed_jobs(conn)
    assert states(conn) == ["failed", "todo"]
    conn.execute("UPDATE procrastinate_events SET at = at - interval '15 days'")
    forget_failed_jobs(conn)
    assert states(conn) == ["todo"]
