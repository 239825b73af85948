"""Readings, tracked or imported, as SQL with one set of columns and as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from psycopg.rows import tuple_row

from app.base.database import Connection
from app.collect.beacon import Question
from models_core.preference.readings import BEHAVIOURS, Flags, Floats, reading_matrix

QUESTIONS: tuple[str, ...] = get_args(Question)
PHASES = ("before_read", "after_read", "post_task")
LIKE_ABOVE = 3
JOIN_MINUTES = 30

STORED = ", ".join(
    [
        "id, site_id, article_id, day, time, reader, reader_id, list, topic, clicked, imported",
        "position",
        *BEHAVIOURS,
        *QUESTIONS,
    ]
)
"""The columns of `readings`, which every source below has too."""

VIEWS = f"""(
    SELECT id, site_id, article_id, day, started_at AS time, reader, reader_id,
           NULL::text AS list, NULL::text AS topic, true AS clicked, false AS imported,
           NULL::int AS position, NULL::float8 AS teaser_seconds,
           dwell_ms / 1000::float8 AS dwell_seconds, reading_ratio::float8, reading_speed::float8,
           direction_changes::int, intervals::int,
           {", ".join(f"(answers->'{name}')::smallint AS {name}" for name in QUESTIONS)},
           paywalled, answers IS NOT NULL AS answered, written_at
    FROM views WHERE article_id IS NOT NULL)"""

# Joined when it is read, so it does not matter which of the two views ended first.
CLICK = f"""
    LEFT JOIN LATERAL (
        SELECT c.position, c.ms, c.written_at FROM teaser_clicks c
        WHERE NOT r.imported AND (c.reader = r.reader OR c.reader_id = r.reader_id)
          AND c.site_id = r.site_id AND r.time >= c.clicked_after
          AND r.time <= c.clicked_by + interval '{JOIN_MINUTES} minutes'
          AND r.article_id = (
              SELECT article_id FROM link_targets t JOIN article_aliases a
              ON a.site_id = t.site_id AND a.alias = t.key WHERE t.id = c.target_id)
        ORDER BY c.clicked_after DESC LIMIT 1) AS click ON true"""

_NUMBERS = {
    "article": "r.article_id",
    # Whoever has no hash is seen once. A float holds 52 bits, which is enough to group by.
    "reader": "coalesce(r.reader, uuid_hash_extended(r.id, 0)) >> 12",
    "list": "hashtext(coalesce(r.list, ''))",
    "clicked": "r.clicked::int",
    "imported": "r.imported::int",
    **{name: f"r.{name}" for name in (*BEHAVIOURS, *QUESTIONS)},
    "position": "coalesce(r.position, click.position)",
    "teaser_seconds": "coalesce(r.teaser_seconds, click.ms / 1000::float8)",
}
NUMBERS = ", ".join(_NUMBERS.values())
"""What `Readings.of` reads, selected from a source `r` and its CLICK."""
NUMBER_NAMES = tuple(_NUMBERS)


@dataclass(frozen=True)
class Readings:
    """Columns by name, with `quality`, the editors' verdict. NaN is no data."""

    columns: Mapping[str, Floats]

    @classmethod
    def of(cls, rows: Sequence[Sequence[Any]], qualities: Mapping[int, bool]) -> "Readings":
        table = np.array(rows, float).reshape(len(rows), len(NUMBER_NAMES))
        columns = dict(zip(NUMBER_NAMES, table.T, strict=True))
        return cls(columns | {"quality": quality_of(columns["article"], qualities)})

    def __len__(self) -> int:
        return len(self["article"])

    def __getitem__(self, name: str) -> Floats:
        return self.columns[name]

    def where(self, kept: Flags) -> "Readings":
        return Readings({name: values[kept] for name, values in self.columns.items()})

    @property
    def clicks(self) -> "Readings":
        return self.where(self["clicked"] == 1)

    @property
    def behaviours(self) -> Floats:
        return np.column_stack([self[name] for name in BEHAVIOURS])

    @property
    def liked(self) -> Floats:
        """By the answer after the task, as in the paper, or else by that after reading."""
        return likes(np.where(np.isnan(self["post_task"]), self["after_read"], self["post_task"]))

    def matrix(self) -> Floats:
        return reading_matrix(self.behaviours, self["position"], self["quality"], self["reader"])


def likes(answers: Floats) -> Floats:
    return np.where(np.isnan(answers), np.nan, answers > LIKE_ABOVE)


def quality_of(articles: Any, qualities: Mapping[int, bool]) -> Floats:
    keys, places = np.unique(articles, return_inverse=True)
    return np.array([qualities.get(int(key)) for key in keys.tolist()], float)[places]


def fetch_numbers(conn: Connection, source: str, values: Any) -> list[tuple[Any, ...]]:
    """`source` is a query for rows with the STORED columns."""
    return fetch_joined(conn, f"SELECT {NUMBERS} FROM ({source}) AS r {CLICK}", values)


def fetch_joined(conn: Connection, query: str, values: Any) -> list[tuple[Any, ...]]:
    """For a query with CLICK, whose cost PostgreSQL overrates: compiling it would take a second."""
    conn.execute("SELECT set_config('jit', 'off', true)")
    with conn.cursor(binary=True, row_factory=tuple_row) as cursor:
        return cursor.execute(query, values).fetchall()
