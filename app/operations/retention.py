"""How long a site keeps traces and views. Reports read sums and facts, so they lose nothing."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, NamedTuple

from dateutil.relativedelta import relativedelta
from psycopg.errors import LockNotAvailable
from pydantic import BaseModel, Field

from app.accounts.sites import Site, list_sites
from app.base.database import Connection, one, transaction
from app.operations.tables import our_tables
from app.pageviews.partitions import partition_name

MAX_MONTHS = 1200

Months = Annotated[int, Field(ge=1, le=MAX_MONTHS, strict=True)]


class Retention(BaseModel, extra="forbid"):
    """Null keeps them for ever."""

    trace_months: Months | None = Field(
        default=None, description="Then a view keeps its measures, but cannot be recomputed."
    )
    view_months: Months | None = Field(
        default=None, description="Then a view is deleted, with its trace and its reader."
    )


def get_retention(conn: Connection, site: Site) -> Retention:
    row = conn.execute("SELECT * FROM retention WHERE site_id = %s", [site.id]).fetchone()
    return Retention.model_validate(row, from_attributes=True) if row else Retention()


def set_retention(conn: Connection, site: Site, retention: Retention) -> Retention:
    """Nothing is deleted before the next nightly run, so a slip can be taken back."""
    conn.execute(
        """INSERT INTO retention (site_id, trace_months, view_months) VALUES (%s, %s, %s)
           ON CONFLICT (site_id) DO UPDATE
           SET trace_months = excluded.trace_months, view_months = excluded.view_months,
               traces_gone_before = NULL""",
        [site.id, retention.trace_months, retention.view_months],
    )
    return retention


def apply_retention() -> None:
    """In many short transactions, so that collecting and counting go on.

    Each reads the limits anew: an admin who takes them back, or restores a backup, loses no more.
    """
    with transaction() as conn:
        sites = list_sites(conn)
        partitions = [table.name for table in our_tables(conn) if table.parent == "views"]
    for name in partitions:
        _drop_if_expired(name)
    for site in sites:
        day: date | None = date.min
        while day:
            day = _delete_next_day(site, day)
        while _remove_next_traces(site):
            pass
        _forget_readers(site)


class _FirstKept(NamedTuple):
    views: date
    traces: date


def _first_kept(conn: Connection, site: Site) -> _FirstKept:
    limits = get_retention(conn, site)
    views, traces = (
        site.today() - relativedelta(months=months) if months else date.min
        for months in (limits.view_months, limits.trace_months)
    )
    return _FirstKept(views, max(views, traces))


def _drop_if_expired(partition: str) -> None:
    # While we wait for the lock, all else waits behind us. If a backup holds it, rows are
    # deleted instead, and the empty partition goes another night.
    with suppress(LockNotAvailable), transaction() as conn:
        if _has_expired(conn, partition):
            conn.execute("SET LOCAL lock_timeout = '500ms'; LOCK views")
            if _has_expired(conn, partition):
                conn.execute(f"DROP TABLE {partition}")


def _has_expired(conn: Connection, partition: str) -> bool:
    """Whether it is of a past month in which no site has a view to keep."""
    first_kept = {site.id: _first_kept(conn, site).views for site in list_sites(conn)}
    latest = max(first_kept.values(), default=date.min)
    if latest == date.min or partition >= partition_name(latest):
        return False
    last_days = conn.execute(
        f"SELECT id, (SELECT max(day) FROM {partition} WHERE site_id = sites.id) FROM sites"
    )
    return all(not day or day < first_kept.get(site_id, date.min) for site_id, day in last_days)


def _delete_next_day(site: Site, start: date) -> date | None:
    with transaction() as conn:
        if day := _next_day(conn, site, start, _first_kept(conn, site).views):
            conn.execute("DELETE FROM views WHERE site_id = %s AND day = %s", [site.id, day])
    return day and day + timedelta(days=1)


def _remove_next_traces(site: Site) -> bool:
    with transaction() as conn:
        query = "SELECT max(traces_gone_before) FROM retention WHERE site_id = %s"
        start = one(conn, query, [site.id]).max or date.min
        if day := _next_day(conn, site, start, _first_kept(conn, site).traces):
            for statement in (
                "UPDATE views SET trace = NULL WHERE day = %s AND site_id = %s AND trace NOTNULL",
                "UPDATE retention SET traces_gone_before = %s + 1 WHERE site_id = %s",
            ):
                conn.execute(statement, [day, site.id])
    return day is not None


def _next_day(conn: Connection, site: Site, start: date, end: date) -> date | None:
    query = "SELECT min(day) FROM views WHERE site_id = %s AND day >= %s AND day < %s"
    return one(conn, query, [site.id, start, end]).min


def _forget_readers(site: Site) -> None:
    """Clicks and answers outlive their views, since models learn from them, but name nobody."""
    expired = "site_id = %(site)s AND day < %(views)s AND reader_id IS NOT NULL"
    with transaction() as conn:
        values = {"site": site.id, **_first_kept(conn, site)._asdict()}
        if values["traces"] == date.min:
            return
        for statement in (
            f"UPDATE teaser_clicks SET reader_id = NULL WHERE {expired}",
            f"UPDATE readings SET reader_id = NULL WHERE {expired} AND NOT imported",
            "DELETE FROM set_aside WHERE site_id = %(site)s AND started_at < %(traces)s",
        ):
            conn.execute(statement, values)
