from benchmarks.everything import commands, routes
from benchmarks.everything.coverage import untimed


def test_every_command_route_and_estimator_is_timed():
    assert untimed() == []


def test_a_command_or_route_that_is_not_timed_is_named(monkeypatch):
    monkeypatch.setattr(commands, "WHILE_SERVING", [])
    monkeypatch.delitem(routes.REQUESTS, "POST /predict/links")
    assert untimed() == ["doctor", "POST /predict/links"]
