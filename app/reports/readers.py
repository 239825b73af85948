"""How many different readers came each day."""

from collections.abc import Iterator
from datetime import date

import numpy as np
from pydantic import Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.cache import Chunk
from app.reports.engine import Statement, over_chunks
from app.reports.figures import Reply, mean
from app.reports.query import ComparedQuery
from app.reports.scanning import Chosen, Scan
from app.reports.selection import Selection, select
from app.reports.series import days_of, history_of


class DayReaders(Reply):
    day: date
    readers: int


class ReadersOfPeriod(Reply):
    days: list[DayReaders]
    daily_mean: float | None = Field(description="Of the days from the first view to today.")


class Readers(ReadersOfPeriod):
    previous: ReadersOfPeriod | None


def daily_readers(conn: Connection, site: Site, query: ComparedQuery) -> Readers:
    """Readers of any page that passes the filters, behind a paywall or not."""
    selection = select(conn, site, query)
    previous = _of_period(conn, selection.before()) if query.compare else None
    return Readers(**dict(_of_period(conn, selection)), previous=previous)


def _of_period(conn: Connection, selection: Selection) -> ReadersOfPeriod:
    def ask(made: Statement, chunks: list[Chunk]) -> dict[date, int]:
        counts: dict[date, int] = {}
        if settled := [chunk for chunk in chunks if chunk.is_settled]:
            for part in Scan(made, settled, selection).in_parts(_count_readers):
                counts |= {settled[number].day: readers for number, readers in part.items()}
        if others := [chunk for chunk in chunks if not chunk.is_settled]:
            counts |= made.run(
                f"""SELECT day, count(*) FROM (
                        SELECT day FROM {made.read_mixed(others)} {selection.on_facts(made)}
                        AND reader IS NOT NULL GROUP BY day, reader HAVING sum(views) > 0)
                    GROUP BY day"""
            ).fetchall()
        return counts

    counts = over_chunks(conn, selection.site.id, selection.first, selection.last, ask) or {}
    days = [DayReaders(day=day, readers=counts.get(day, 0)) for day in days_of(conn, selection)]
    earliest, latest = history_of(conn, selection.site)
    measured = sum(earliest <= row.day <= latest for row in days)
    return ReadersOfPeriod(days=days, daily_mean=mean(sum(counts.values()), measured))


def _count_readers(part: Iterator[Chosen]) -> dict[int, int]:
    counts = {}
    for chosen in part:
        # Number 0 stands for the views without a reader.
        came = np.zeros(chosen.facts.row_count + 1, bool)
        came[chosen.facts["reader_number"].take(chosen.rows).astype(np.intp)] = True
        counts[chosen.number] = int(np.count_nonzero(came[1:]))
    return counts
