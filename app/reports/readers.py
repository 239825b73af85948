"""How many different readers came each day."""

from datetime import date
from typing import Any

from pydantic import Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.cache import Chunk
from app.reports.engine import Statement, over_chunks
from app.reports.figures import Reply, mean
from app.reports.query import ComparedQuery
from app.reports.selection import Selection, select
from app.reports.series import days_of


class DayReaders(Reply):
    day: date
    readers: int


class ReadersOfPeriod(Reply):
    days: list[DayReaders]
    daily_mean: float | None = Field(description="Readers cannot be followed from day to day.")


class Readers(ReadersOfPeriod):
    previous: ReadersOfPeriod | None


def daily_readers(conn: Connection, site: Site, query: ComparedQuery) -> Readers:
    """Readers of any page that passes the filters, behind a paywall or not."""
    selection = select(conn, site, query)
    previous = _of_period(conn, selection.before()) if query.compare else None
    return Readers(**dict(_of_period(conn, selection)), previous=previous)


def _of_period(conn: Connection, selection: Selection) -> ReadersOfPeriod:
    def ask(made: Statement, chunks: list[Chunk]) -> list[Any]:
        chosen = f"{selection.on_facts(made)} AND"
        parts = []
        if settled := [chunk for chunk in chunks if chunk.is_settled]:
            most = 1 + max(chunk.row_count for chunk in settled)
            parts.append(
                f"""SELECT day, bit_count(bitstring_agg(reader_number, 0, {most}))
                    FROM {made.read(settled)} {chosen} reader_number IS NOT NULL GROUP BY day"""
            )
        if others := [chunk for chunk in chunks if not chunk.is_settled]:
            parts.append(
                f"""SELECT day, count(*) FROM (
                        SELECT day FROM {made.read_mixed(others)} {chosen} reader IS NOT NULL
                        GROUP BY day, reader HAVING sum(views) > 0) GROUP BY day"""
            )
        return made.run(" UNION ALL ".join(parts)).fetchall()

    counts = dict(over_chunks(conn, selection.site.id, selection.first, selection.last, ask) or [])
    days = [DayReaders(day=day, readers=counts.get(day, 0)) for day in days_of(conn, selection)]
    return ReadersOfPeriod(days=days, daily_mean=mean(sum(counts.values()), len(days)))
