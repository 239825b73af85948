from datetime import date, timedelta
from itertools import pairwise

import pytest

from app.accounts.sites import Site
from app.reports.clock import hour_starts, quarters_between
from models_core.reading import Thresholds


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("America/Santiago", date(2025, 9, 7), 23),  # It has no midnight.
        ("America/Santiago", date(2025, 4, 5), 25),  # Its last hour comes twice.
        ("America/Havana", date(2025, 11, 2), 25),  # So does its first.
        ("Australia/Lord_Howe", date(2025, 10, 5), 23.5),
        ("Asia/Kathmandu", date(2025, 1, 1), 24),
    ],
)
def test_days_and_hours_leave_no_gap(zone, day, hours):
    site = Site(1, "news.example", (), zone, 1, Thresholds())
    days = [day + timedelta(step) for step in (-1, 0, 1)]
    quarters = [quarters_between(site, each, each) for each in days]
    assert all(one.stop == other.start for one, other in pairwise(quarters))
    assert len(quarters[1]) == 4 * hours
    starts = hour_starts(site, quarters[1])
    assert ({start.date() for start in starts}, len(starts)) == ({day}, -(-hours // 1))
