"""A random sample of the selected views' traces, for what the facts cannot tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from app.base.database import Connection
from app.pageviews.views import Kind
from app.reports.adding import add_up
from app.reports.cache import Chunk
from app.reports.engine import Statement, over_chunks
from app.reports.figures import Reply
from app.reports.selection import Selection
from models_core.reading import Measures, Traces, measure

SAMPLE_VIEWS = 5000


class SampleSize(Reply):
    views: int = Field(description="Those whose traces were read.")
    of_views: int = Field(description="All that pass the filters.")


@dataclass(frozen=True)
class Sample:
    traces: Traces
    measures: Measures
    versions: list[int | None]


def sample_traces(
    conn: Connection, selection: Selection, size: int = SAMPLE_VIEWS, but_for: Sequence[int] = ()
) -> Sample:
    """The views with the lowest ids, which are random. Only views that enter rates are taken."""
    rows = sample_rows(conn, selection, size, but_for)
    traces = Traces.unpack(row[0] for row in rows)
    return Sample(traces, measure(traces, selection.site.thresholds), [row[1] for row in rows])


def size_of(conn: Connection, selection: Selection, sample: Sample) -> SampleSize:
    views = int(add_up(conn, selection, [], []).total()["views"])
    return SampleSize(views=len(sample.traces), of_views=views)


def sample_rows(
    conn: Connection, selection: Selection, size: int, but_for: Sequence[int] = ()
) -> list[Any]:
    """Each view's packed trace and version, leaving out the articles `but_for`."""
    # Retention may have removed the oldest traces; their views would only use up the sample.
    first = _first_day_with_traces(conn, selection)

    def ask(made: Statement, chunks: list[Chunk]) -> list[Any]:
        others = "".join(f" AND article <> {made.bind(key)}" for key in but_for)
        # A revised view has several rows here, so this takes more than it needs at first.
        return made.run(
            f"""SELECT DISTINCT day, id_prefix FROM (
                    SELECT day, id_prefix FROM {made.read_mixed(chunks)} {selection.on_facts(made)}
                    AND views > 0 AND standing <= {selection.last_rated_standing} {others}
                    ORDER BY id_prefix LIMIT {4 * size:d})
                ORDER BY id_prefix LIMIT {size:d}"""
        ).fetchall()

    keys = first and over_chunks(conn, selection.site.id, first, selection.last, ask)
    if not keys:
        return []
    condition, values = selection.on_views()
    # OFFSET 0 keeps the filters from tempting PostgreSQL away from the index on ids.
    return conn.execute(
        f"""SELECT trace, version_id FROM (
                SELECT found.* FROM unnest(%b::date[], %b::int8[]) AS sampled (day, prefix),
                LATERAL (SELECT lpad(to_hex(prefix), 8, '0') AS digits) AS id,
                LATERAL (SELECT * FROM views WHERE views.id
                             BETWEEN rpad(digits, 32, '0')::uuid AND rpad(digits, 32, 'f')::uuid
                             AND views.day = sampled.day OFFSET 0) AS found) AS views
            WHERE {condition} AND kind <> {Kind.PAGE} AND trace IS NOT NULL
              AND (%s OR NOT paywalled) LIMIT %s""",
        [*map(list, zip(*keys, strict=True)), *values, selection.query.include_paywalled, size],
        binary=True,
    ).fetchall()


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
