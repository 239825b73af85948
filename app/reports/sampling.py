"""A random sample of the selected views' traces, for what the facts cannot tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from psycopg.rows import tuple_row
from pydantic import Field

from app.base.database import Connection
from app.pageviews.views import Kind
from app.reports.adding import add_up
from app.reports.cache import Chunk
from app.reports.engine import Statement, over_chunks
from app.reports.figures import Reply
from app.reports.scanning import Scan
from app.reports.selection import Selection
from models_core.reading import Measures, Traces, measure

SAMPLE_VIEWS = 5000
MARGIN = 1.5
DAY_BITS = 24


class SampleSize(Reply):
    views: int = Field(description="Those whose traces were read.")
    of_views: int = Field(description="All that pass the filters.")


@dataclass(frozen=True)
class Sample:
    size: SampleSize
    traces: Traces
    measures: Measures
    versions: list[int | None]


def sample_traces(
    conn: Connection, selection: Selection, size: int = SAMPLE_VIEWS, but_for: Sequence[int] = ()
) -> Sample:
    """The views with the lowest ids, which are random. Only views that enter rates are taken."""
    rows, of_views = sample_rows(conn, selection, size, but_for)
    traces = Traces.unpack(row[0] for row in rows)
    return Sample(
        SampleSize(views=len(rows), of_views=of_views),
        traces,
        measure(traces, selection.site.thresholds),
        [row[1] for row in rows],
    )


def sample_rows(
    conn: Connection, selection: Selection, size: int, but_for: Sequence[int] = ()
) -> tuple[list[Any], int]:
    """Packed traces and versions, without the articles `but_for`; and how many views there are."""
    by_day = add_up(conn, selection, ["day"], [])
    # Retention may have removed the oldest traces; their views would only use up the sample.
    first, rows = _first_day_with_traces(conn, selection), []
    days = by_day.keys["day"].astype("datetime64[D]")
    if first and (traced := by_day["views"][days >= np.datetime64(first)].sum()):
        selection = selection.during(first, selection.last)
        # Sorting all ids would take four times as long as the scan that leaves the high ones out.
        share = min(1, MARGIN * size / traced)
        keys = _lowest_ids(conn, selection, size, but_for, share)
        if share < 1 and len(keys["day"]) < size:
            keys = _lowest_ids(conn, selection, size, but_for, 1)
        rows = _traces_of(conn, selection, size, but_for, keys)
    return rows, int(by_day["views"].sum())


def _lowest_ids(
    conn: Connection, selection: Selection, size: int, but_for: Sequence[int], share: float
) -> dict[str, Any]:
    """Days and prefixes, from the lowest `share` of all prefixes."""

    highest = int(share * (2**32 - 1))

    def ask(made: Statement, chunks: list[Chunk]) -> list[tuple[Any, Any]]:
        found = []
        if settled := [chunk for chunk in chunks if chunk.is_settled]:
            for chosen in Scan(made, settled, selection):
                facts, day = chosen.facts, settled[chosen.number].day
                rows = chosen.rows[facts["id_prefix"].take(chosen.rows) <= highest]
                rows = rows[facts.standings(rows) <= selection.last_rated_standing]
                rows = rows[~np.isin(facts.decoded("article", rows), but_for)]
                found.append((np.full(len(rows), day, "M8[D]"), facts["id_prefix"][rows]))
        if others := [chunk for chunk in chunks if not chunk.is_settled]:
            kept = "".join(f" AND article <> {made.bind(key)}" for key in but_for)
            loose = made.run(
                f"""SELECT day, id_prefix FROM {made.read_mixed(others)} {selection.on_facts(made)}
                    AND id_prefix <= {highest} AND standing <= {selection.last_rated_standing}
                    {kept} GROUP BY ALL HAVING sum(views) > 0"""
            ).fetchnumpy()
            found.append((loose["day"].astype("M8[D]"), loose["id_prefix"]))
        return found

    found = over_chunks(conn, selection.site.id, selection.first, selection.last, ask) or []
    # One number for both, which sorts by prefix; views that share both are fetched together.
    pairs = [prefixes.astype(np.int64) << DAY_BITS | days.astype(int) for days, prefixes in found]
    lowest = np.unique(np.concatenate([np.zeros(0, np.int64), *pairs]))[:size]
    return {"day": lowest % 2**DAY_BITS, "id_prefix": lowest >> DAY_BITS}


def _traces_of(
    conn: Connection, selection: Selection, size: int, but_for: Sequence[int], keys: dict[str, Any]
) -> list[Any]:
    condition, values = selection.on_views()
    places = [keys["day"].tolist(), keys["id_prefix"].tolist()]
    with conn.transaction(force_rollback=True):
        # PostgreSQL takes a range of ids for thousands of rows. It would compile the query and
        # scan a day for each; an order that it may not sort for keeps it on the index of ids.
        conn.execute("SET LOCAL jit = off; SET LOCAL enable_sort = off")
        return (
            conn.cursor(row_factory=tuple_row)
            .execute(
                f"""SELECT trace, version_id FROM (
                    SELECT found.* FROM unnest(%s::int[], %s::int8[]) AS sampled (day, prefix),
                    LATERAL (SELECT * FROM views
                             WHERE id BETWEEN {_id_ending("00")} AND {_id_ending("ff")}
                             AND views.day = date 'epoch' + sampled.day
                             ORDER BY id OFFSET 0) AS found) AS views
                WHERE {condition} AND kind <> {Kind.PAGE} AND trace IS NOT NULL
                  AND article_id <> ALL(%s::int[]) AND (%s OR NOT paywalled) LIMIT %s""",
                [
                    *map(_array, places),
                    *values,
                    list(but_for),
                    selection.query.include_paywalled,
                    size,
                ],
                binary=True,
            )
            .fetchall()
        )


def _id_ending(byte: str) -> str:
    return f"(substr(to_hex(prefix + {2**32}), 2) || '{byte * 12}')::uuid"


def _array(numbers: list[int]) -> str:
    """The driver would take ten times as long over a list."""
    return f"{{{str(numbers)[1:-1]}}}"


def _first_day_with_traces(conn: Connection, selection: Selection) -> Any:
    row = conn.execute(
        """SELECT day FROM (SELECT DISTINCT day FROM fact_chunks
                            WHERE site_id = %(site)s AND day >= %(first)s ORDER BY day) AS days
           WHERE (SELECT bool_or(trace IS NOT NULL) FROM (
                      SELECT trace FROM views WHERE site_id = %(site)s AND views.day = days.day
                      LIMIT 20) AS few)
           ORDER BY day LIMIT 1""",
        {"site": selection.site.id, "first": selection.first},
    ).fetchone()
    return row and row.day
