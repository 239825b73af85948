import pytest

from app.base.database import transaction
from app.base.jobs import defer, job

calls = []


@job("tests.note")
def note(word):
    calls.append(word)


def test_a_waiting_call_is_queued_once(run_jobs):
    calls.clear()
    with transaction() as conn:
        for word in ("a", "b", "a"):
            defer(conn, "tests.note", word=word)
    run_jobs()
    assert calls == ["a", "b"]


def test_a_job_is_rolled_back_with_its_transaction(run_jobs):
    calls.clear()
    with pytest.raises(ZeroDivisionError), transaction() as conn:
        defer(conn, "tests.note", word="a")
        raise ZeroDivisionError
    run_jobs()
    assert calls == []
