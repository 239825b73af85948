"""Views that readers are still on. Each holds its latest beacon, and what its first one fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from uuid import UUID

from psycopg.rows import args_row

from app.base.database import Connection, one
from app.collect.beacon import Beacon, parse_beacon

SILENCE = timedelta(seconds=45)
"""A view that sends nothing for this long has ended."""


@dataclass
class OpenView:
    view: UUID
    site_id: int
    seq: int
    started_at: datetime
    seen_at: datetime
    reader: int | None
    device: int
    country: str | None
    ended: bool
    identified: bool
    body: bytes

    @cached_property
    def beacon(self) -> Beacon:
        return parse_beacon(self.body)


_COLUMNS = """view, site_id, seq, started_at, seen_at, reader, device, country, ended, identified,
              beacon"""


def absorb_inbox(conn: Connection, shard: int, limit: int) -> tuple[int, list[OpenView]]:
    """Move up to `limit` of a locked shard's beacons into their views.

    Returns how many there were, and the views that have ended or are yet to be identified. Mere
    heartbeats never leave the database.
    """
    rows = conn.execute(
        f"""WITH taken AS (
                DELETE FROM inbox_{shard:d}
                WHERE ctid = ANY(ARRAY(SELECT ctid FROM inbox_{shard:d} LIMIT %(limit)s))
                RETURNING *
            ), merged AS (
                INSERT INTO open_views AS held (
                    view, site_id, seq, shard, ended, is_article, beacon,
                    seen_at, started_at, reader, device, country)
                SELECT DISTINCT ON (view, site_id)
                       view, site_id, seq, shard, ended, is_article, beacon, received_at,
                       first_value(received_at) OVER arrivals, first_value(reader) OVER arrivals,
                       first_value(device) OVER arrivals, first_value(country) OVER arrivals
                FROM taken WINDOW arrivals AS (PARTITION BY view, site_id ORDER BY received_at)
                ORDER BY view, site_id, seq DESC, received_at
                ON CONFLICT (view, site_id) DO UPDATE
                SET seq = excluded.seq, ended = excluded.ended, beacon = excluded.beacon,
                    seen_at = greatest(held.seen_at, excluded.seen_at),
                    is_article = excluded.is_article,
                    identified = held.identified AND held.is_article = excluded.is_article
                WHERE excluded.seq > held.seq
                RETURNING {_COLUMNS}
            )
            SELECT (SELECT count(*) FROM taken), {_COLUMNS}
            FROM (SELECT) AS always LEFT JOIN merged ON ended OR NOT identified""",
        {"limit": limit},
        binary=True,
    ).fetchall()
    return rows[0][0], [OpenView(*row[1:]) for row in rows if row.view]


def silent_views(conn: Connection, shards: Sequence[int], limit: int) -> list[OpenView]:
    """Ask only of shards whose inbox is empty: a waiting heartbeat would keep its view open."""
    with conn.cursor(binary=True, row_factory=args_row(OpenView)) as cursor:
        return cursor.execute(
            f"""SELECT {_COLUMNS.replace("ended", "true")} FROM open_views
                WHERE shard = ANY(%s) AND seen_at < now() - %s LIMIT %s""",
            [list(shards), SILENCE, limit],
        ).fetchall()


def close_views(conn: Connection, site_id: int, views: Sequence[OpenView]) -> None:
    conn.execute(
        "DELETE FROM open_views WHERE view = ANY(%b) AND site_id = %s",
        [[view.view for view in views], site_id],
    )


def mark_identified(conn: Connection, site_id: int, articles: dict[UUID, int | None]) -> None:
    conn.execute(
        """UPDATE open_views SET identified = true, article_id = found.article_id
           FROM unnest(%(views)b::uuid[], %(articles)b::int[]) AS found (view, article_id)
           WHERE open_views.view = found.view AND open_views.view = ANY(%(views)b)
             AND site_id = %(site)s""",
        {"views": list(articles), "articles": list(articles.values()), "site": site_id},
    )


def reading_now(conn: Connection, article_ids: Sequence[int]) -> int:
    query = "SELECT count(*) FROM open_views WHERE article_id = ANY(%s) AND seen_at >= now() - %s"
    return one(conn, query, [list(article_ids), SILENCE]).count
