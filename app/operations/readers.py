"""Exports or erases all that is stored under one of a site's own reader ids."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection, one
from app.base.errors import BadInput
from app.base.text import storable
from app.collect.beacon import Beacon, parse_beacon
from app.collect.refusals import Refused
from app.operations.tables import tables_with
from app.operations.workers import pause_counting
from app.pageviews.changes import remove_views
from app.pageviews.views import select_views
from models_core.reading import Traces

BEACON_TABLES = ("inbox", "open_views", "set_aside")
OF_READER = "site_id = %s AND reader_id = %s"


class ReaderData(BaseModel):
    reader: str
    records: dict[str, list[dict[str, Any]]] = Field(
        description="The rows by table, and under `beacons` what is not counted yet."
    )


class Erasure(BaseModel):
    reader: str
    erased: dict[str, int] = Field(description="The number of rows by table.")


def export_reader(conn: Connection, site: Site, reader_id: str) -> ReaderData:
    _check(reader_id)
    # Beacons first: one that is counted meanwhile then shows twice rather than not at all.
    beacons = [
        found.beacon.model_dump(mode="json", exclude_defaults=True)
        for table in BEACON_TABLES
        for found in _beacons(conn, site, reader_id, table)
    ]
    records = {"beacons": beacons}
    for table in tables_with(conn, "reader_id"):
        rows = conn.execute(
            f"""SELECT (to_jsonb(stored) - 'site_id' - 'article_id') || jsonb_build_object(
                       'article', public_id, 'url', articles.url) AS record
                FROM (SELECT * FROM {table.name} WHERE {OF_READER}) AS stored
                LEFT JOIN articles ON articles.id = (to_jsonb(stored) ->> 'article_id')::int""",
            [site.id, reader_id],
        )
        records[table.name] = [row.record for row in rows]
    for view in records["views"]:
        view["trace"] = view["trace"] and _readable(bytes.fromhex(view["trace"][2:]))
    records["views"].sort(key=lambda view: view["started_at"])
    return ReaderData(reader=reader_id, records=records)


def erase_reader(conn: Connection, site: Site, reader_id: str) -> Erasure:
    _check(reader_id)
    pause_counting(conn)
    values = [site.id, reader_id]
    erased = {"beacons": 0}
    for name in BEACON_TABLES:
        views = [found.view for found in _beacons(conn, site, reader_id, name)]
        query = f"DELETE FROM {name} WHERE site_id = %s AND view = ANY(%s)"
        erased["beacons"] += conn.execute(query, [site.id, views]).rowcount
    # Counted first, since taking out a view may take rows of other tables with it.
    tables = tables_with(conn, "reader_id")
    for table in tables:
        query = f"SELECT count(*) FROM {table.name} WHERE {OF_READER}"
        erased[table.name] = one(conn, query, values).count
    remove_views(
        conn, site, select_views(conn, f"WHERE {OF_READER} ORDER BY id FOR UPDATE", values)
    )
    for table in tables:
        conn.execute(f"DELETE FROM {table.name} WHERE {OF_READER}", values)
    return Erasure(reader=reader_id, erased=erased)


def _check(reader_id: str) -> None:
    if not reader_id or storable(reader_id) != reader_id:
        raise BadInput("A reader's id is not empty, and holds only valid text.")


class _Found(NamedTuple):
    view: object
    beacon: Beacon


def _beacons(conn: Connection, site: Site, reader_id: str, table: str) -> Iterator[_Found]:
    # JSON holds the id as it is, unless it has escapes.
    rows = conn.execute(
        f"""SELECT view, beacon FROM {table} WHERE site_id = %s
            AND (position(%s IN beacon) > 0 OR position(%s IN beacon) > 0)""",
        [site.id, reader_id.encode(), b"\\"],
        binary=True,
    )
    for row in rows:
        with suppress(Refused):  # One that was set aside for being unreadable names nobody.
            if (beacon := parse_beacon(row.beacon)).reader == reader_id:
                yield _Found(row.view, beacon)


def _readable(trace: bytes) -> dict[str, list[list[int]]]:
    traces = Traces.unpack([trace])
    sections = ("stops", "gaps", "paragraphs", "hidden", "media")
    return {name: getattr(traces, name).rows.tolist() for name in sections}
