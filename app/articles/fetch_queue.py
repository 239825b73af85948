"""Which articles wait to be fetched, and how they fared. One job per site works through them."""

import math
from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from app.base.database import Connection, one
from app.base.jobs import defer
from app.base.settings import settings
from app.base.text import storable

REQUESTS_PER_SECOND = 5
MAX_ATTEMPTS = 6
# However often readers' versions change, as in a live blog, a page is left alone this long.
REFETCH_SECONDS = 10


class FetchStatus(BaseModel):
    fetched_at: datetime | None = Field(default=None, description="The last fetch that worked.")
    due_at: datetime | None = Field(
        default=None, description="The next attempt, if one is planned."
    )
    error: str | None = Field(default=None, description="Why the last attempt failed.")


class Attempt(NamedTuple):
    key: int
    url: str
    retry_at: datetime | None
    """Planned in advance, in case the worker dies. A new request changes the stored time."""


def request_fetches(
    conn: Connection, keys: Collection[int], reason: Literal["new", "changed", "asked"]
) -> None:
    """An article whose text came from the CMS is fetched only if someone asks.

    A "new" one is left alone if it has been fetched or is about to be.
    """
    if not keys or not settings().fetch_articles:
        return
    rows = conn.execute(
        """INSERT INTO article_fetches AS old (article_id, site_id, due_at)
           SELECT id, site_id, now() FROM articles JOIN article_texts ON article_id = id
           WHERE id = ANY(%(keys)b::int[]) AND url IS NOT NULL
                 AND (%(reason)s = 'asked' OR source IS DISTINCT FROM 'cms')
                 AND (%(reason)s <> 'new' OR NOT EXISTS (
                     SELECT FROM article_fetches
                     WHERE article_id = id AND coalesce(fetched_at, due_at) IS NOT NULL))
           ORDER BY id
           ON CONFLICT (article_id) DO UPDATE SET attempts = 0,
               due_at = greatest(now(), old.fetched_at + make_interval(secs => %(pause)s))
           RETURNING site_id, article_id""",
        {
            "keys": list(keys),
            "reason": reason,
            "pause": 0 if reason == "asked" else REFETCH_SECONDS,
        },
    )
    for site_id, key in dict(rows.fetchall()).items():
        wake_fetcher(conn, site_id, cause=key)


def wake_fetcher(conn: Connection, site_id: int, *, cause: int = 0) -> None:
    """Equal calls wait for each other's commit; `cause`, an article, keeps workers' calls apart."""
    defer(conn, "articles.fetch", one_at_a_time=f"fetch {site_id}", site_id=site_id, cause=cause)


def sites_with_due_fetches(conn: Connection) -> list[int]:
    rows = conn.execute("SELECT DISTINCT site_id FROM article_fetches WHERE due_at <= now()")
    return sorted(row.site_id for row in rows)


def plan_next(conn: Connection, site_id: int) -> None:
    seconds = one(
        conn,
        """SELECT extract(epoch FROM min(due_at) - now())::float8 AS seconds
           FROM article_fetches WHERE site_id = %s AND due_at IS NOT NULL""",
        [site_id],
    ).seconds
    if seconds is None or seconds > 60:
        return  # The sweep of each minute will find it.
    if seconds <= 0:
        wake_fetcher(conn, site_id)
    else:
        # A delayed fetch job would hold back the site's later ones, which share its lock.
        delay = math.ceil(seconds)
        defer(conn, "articles.wake_fetcher", delay_seconds=delay, site_id=site_id, after=delay)


def take_due(conn: Connection, site_id: int) -> Attempt | None:
    row = conn.execute(
        """UPDATE article_fetches SET attempts = attempts + 1,
               due_at = CASE WHEN attempts + 1 < %s
                        THEN clock_timestamp() + make_interval(secs => 5 ^ (attempts + 1)) END
           FROM articles WHERE id = article_id AND article_id = (
               SELECT article_id FROM article_fetches WHERE site_id = %s AND due_at <= now()
               ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
           RETURNING article_id, url, due_at""",
        [MAX_ATTEMPTS, site_id],
    ).fetchone()
    return row and Attempt(*row)


def take_turn(conn: Connection, host: str) -> float:
    """Book the host's next free moment, among all workers, and return the seconds until then."""
    return one(
        conn,
        """INSERT INTO fetch_turns VALUES (%s, now())
           ON CONFLICT (host) DO UPDATE
           SET taken_at = greatest(now(), fetch_turns.taken_at + make_interval(secs => %s))
           RETURNING extract(epoch FROM taken_at - now())::float8 AS seconds""",
        [host, 1 / REQUESTS_PER_SECOND],
    ).seconds


def record_success(conn: Connection, attempt: Attempt) -> None:
    conn.execute(
        """UPDATE article_fetches SET fetched_at = now(), error = NULL, due_at = nullif(due_at, %s)
           WHERE article_id = %s""",
        [attempt.retry_at, attempt.key],
    )


def record_failure(
    conn: Connection, attempt: Attempt, error: str, *, retry_after: int | None
) -> None:
    """Without `retry_after`, the least pause in seconds, there is no further attempt."""
    conn.execute(
        """UPDATE article_fetches SET error = %(error)s, due_at = CASE
               WHEN due_at IS DISTINCT FROM %(planned)s OR due_at IS NULL THEN due_at
               WHEN %(pause)s::int IS NOT NULL
               THEN greatest(due_at, now() + make_interval(secs => %(pause)s::int)) END
           WHERE article_id = %(key)s""",
        {
            "error": storable(error)[:500],
            "planned": attempt.retry_at,
            "pause": retry_after,
            "key": attempt.key,
        },
    )


def fetch_status(conn: Connection, key: int) -> FetchStatus:
    row = conn.execute("SELECT * FROM article_fetches WHERE article_id = %s", [key]).fetchone()
    return FetchStatus(**row._asdict()) if row else FetchStatus()
