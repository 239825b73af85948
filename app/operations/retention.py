"""How long a site keeps traces and views. Reports read sums and facts, so they lose nothing."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated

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
    """In many short transactions, so that collecting and counting go on."""
    with transaction() as conn:
        first_views, first_traces = {}, {}
        for site in list_sites(conn):
            retention = get_retention(conn, site)
            if retention.view_months:
                first_views[site.id] = _months_ago(conn, site, retention.view_months)
            if months := list(filter(None, (retention.trace_months, retention.view_months))):
                first_traces[site.id] = _months_ago(conn, site, min(months))
    if first_views:
        _drop_partitions(first_views)
    for site_id, first_kept in first_views.items():
        _day_by_day("DELETE FROM views WHERE {}", site_id, date.min, first_kept)
        _forget_readers(site_id, first_kept)
    for site_id, first_kept in first_traces.items():
        _remove_traces(site_id, first_kept)


def _months_ago(conn: Connection, site: Site, months: int) -> date:
    query = "SELECT (%s - make_interval(months => %s))::date AS day"
    return one(conn, query, [site.today(), months]).day


def _drop_partitions(first_kept: dict[int, date]) -> None:
    """Drop the past months in which no site has a view to keep."""
    with transaction() as conn:
        partitions = [table.name for table in our_tables(conn) if table.parent == "views"]
    for name in partitions:
        # While we wait for the lock, all else waits behind us. If a backup holds it, rows are
        # deleted instead, and the empty partition goes another night.
        with suppress(LockNotAvailable), transaction() as conn:
            if _has_expired(conn, name, first_kept):
                conn.execute("SET LOCAL lock_timeout = '500ms'; LOCK views")
                if _has_expired(conn, name, first_kept):
                    conn.execute(f"DROP TABLE {name}")


def _has_expired(conn: Connection, partition: str, first_kept: dict[int, date]) -> bool:
    if partition >= partition_name(max(first_kept.values())):
        return False
    last_days = conn.execute(
        f"SELECT id, (SELECT max(day) FROM {partition} WHERE site_id = sites.id) FROM sites"
    )
    return all(not day or day < first_kept.get(site_id, date.min) for site_id, day in last_days)


def _forget_readers(site_id: int, first_kept: date) -> None:
    """Clicks and answers outlive their views, since models learn from them, but name nobody."""
    expired = "site_id = %s AND day < %s AND reader_id IS NOT NULL"
    with transaction() as conn:
        for statement in (
            f"UPDATE teaser_clicks SET reader_id = NULL WHERE {expired}",
            f"UPDATE readings SET reader_id = NULL WHERE {expired} AND NOT imported",
        ):
            conn.execute(statement, [site_id, first_kept])


def _remove_traces(site_id: int, first_kept: date) -> None:
    with transaction() as conn:
        query = "SELECT max(traces_gone_before) FROM retention WHERE site_id = %s"
        start = one(conn, query, [site_id]).max or date.min
    statement = "UPDATE views SET trace = NULL WHERE {} AND trace IS NOT NULL"
    _day_by_day(statement, site_id, start, first_kept)
    with transaction() as conn:
        values = [first_kept, site_id]
        conn.execute("UPDATE retention SET traces_gone_before = %s WHERE site_id = %s", values)
        conn.execute("DELETE FROM set_aside WHERE started_at < %s AND site_id = %s", values)


def _day_by_day(statement: str, site_id: int, day: date, end: date) -> None:
    next_day = "SELECT min(day) FROM views WHERE site_id = %s AND day >= %s AND day < %s"
    while True:
        with transaction() as conn:
            if not (day := one(conn, next_day, [site_id, day, end]).min):
                return
            conn.execute(statement.format("site_id = %s AND day = %s"), [site_id, day])
        day += timedelta(days=1)
