"""The figures of a site, or of any slice of it."""

from datetime import date

from app.accounts.sites import Site
from app.base.database import Connection
from app.reports.adding import add_up
from app.reports.figures import Figures, Reply
from app.reports.layouts import BASIC_SUMS
from app.reports.query import ComparedQuery
from app.reports.selection import Selection, select
from app.reports.usual import usual_by_cell


class Period(Reply):
    first: date | None
    last: date | None
    figures: Figures


class Totals(Period):
    previous: Period | None


def totals(conn: Connection, site: Site, query: ComparedQuery) -> Totals:
    selection = select(conn, site, query)
    previous = _period(conn, selection.before()) if query.compare else None
    return Totals(**dict(_period(conn, selection)), previous=previous)


def _period(conn: Connection, selection: Selection) -> Period:
    # Only a choice of articles can differ from what is usual for its audience.
    usual = {} if selection.articles is None else usual_by_cell(conn, selection)
    found = add_up(conn, selection, [], BASIC_SUMS, usual)
    query = selection.query
    return Period(first=query.first, last=query.last, figures=Figures.of(found.total()))
