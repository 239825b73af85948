"""A query resolved against a site's articles, as conditions on the facts and on stored views."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.accounts.sites import Site
from app.articles.catalogue import SEARCH_CONDITION, get_article
from app.base.database import Connection, one
from app.base.errors import BadInput, NotFound
from app.collect.readers import Device
from app.pageviews.sources import Source
from app.pageviews.views import Kind
from app.reports.clock import end_of, start_of
from app.reports.engine import Statement
from app.reports.facts import Standing, marked
from app.reports.query import Query

RECENT_DAYS = 90
DAY_MS = 24 * 3600 * 1000
# An article whose date is unknown begins when it was first seen.
START = "coalesce(a.published, a.created_at)"


@dataclass(frozen=True)
class Selection:
    site: Site
    query: Query
    articles: NDArray[np.int32] | None = None
    """Keys, merged ones included; None for all pages."""
    starts_ms: NDArray[np.int64] | None = None
    """Of those articles, if only their first 24 hours count."""

    @property
    def first(self) -> date:
        return self.query.first or date.min

    @property
    def last(self) -> date:
        return self.query.last or date.max

    @property
    def last_rated_standing(self) -> Standing:
        return Standing.PAYWALLED if self.query.include_paywalled else Standing.OPEN

    def before(self) -> "Selection":
        return replace(self, query=self.query.period_before(self.site.today()))

    def during(self, first: date, last: date) -> "Selection":
        return replace(self, query=self.query.changed(first=first, last=last))

    def recent(self, conn: Connection) -> "Selection":
        """The 90 days up to the period's last views, by which is judged what is usual."""
        query = "SELECT max(day) FROM fact_chunks WHERE site_id = %s AND day <= %s"
        (last,) = one(conn, query, [self.site.id, self.last])
        return self.during(last - timedelta(RECENT_DAYS - 1), last) if last else self

    def narrowed(self, keys: NDArray[Any]) -> "Selection":
        if self.articles is None:
            return replace(self, articles=np.unique(keys).astype(np.int32))
        kept = np.isin(self.articles, keys)
        starts_ms = None if self.starts_ms is None else self.starts_ms[kept]
        return replace(self, articles=self.articles[kept], starts_ms=starts_ms)

    @property
    def columns(self) -> set[str]:
        """Those of the facts that `on_facts` reads."""
        needed = {
            "segments": bool(self.query.segment),
            "article": self.articles is not None,
            "started_ms": self.starts_ms is not None,
        }
        return {*self.choices(), *(name for name, is_needed in needed.items() if is_needed)}

    def on_facts(self, made: Statement) -> str:
        """What follows a table of facts in FROM, up to the end of WHERE. Days are left out."""
        join, conditions = "", ["true"]
        if self.articles is not None:
            starts = {} if self.starts_ms is None else {"start_ms": self.starts_ms}
            join = f"JOIN {made.table({'article': self.articles, **starts})} USING (article)"
        if self.starts_ms is not None:
            conditions.append(f"started_ms < start_ms + {DAY_MS}")
        for column, values in self.choices().items():
            conditions.append(f"{column} IN ({', '.join(map(made.bind, values))})")
        if self.query.segment:
            tests = (f"contains(segments, {made.bind(marked([s]))})" for s in self.query.segment)
            conditions.append(f"({' OR '.join(tests)})")
        return f"{join} WHERE {' AND '.join(conditions)}"

    def on_views(self) -> tuple[str, list[Any]]:
        """The same, days included, as a condition on PostgreSQL's `views` and its values."""
        conditions = ["views.site_id = %s", "views.day BETWEEN %s AND %s"]
        values: list[Any] = [self.site.id, self.first, self.last]
        for column, chosen in self.choices().items():
            conditions.append(f"views.{column} = ANY(%s)")
            values.append(chosen)
        if self.query.segment:
            conditions.append("segments && %s::text[]")
            values.append(self.query.segment)
        if self.articles is not None:
            conditions.append("article_id = ANY(%b::int[])")
            values.append(self.articles.tolist())
        if self.starts_ms is not None:
            conditions.append(
                f"""started_at < interval '24 hours' + (
                        SELECT {START} FROM articles own
                        JOIN articles a ON a.id = coalesce(own.merged_into, own.id)
                        WHERE own.id = article_id)"""
            )
        return " AND ".join(conditions), values

    def choices(self) -> dict[str, list[Any]]:
        query = self.query
        choices: dict[str, list[Any]] = {
            "device": [Device[name.upper()].value for name in query.device],
            "source": [Source[name.upper()].value for name in query.source],
            "kind": [Kind[name.upper()].value for name in query.kind],
            "referrer_host": query.referrer,
            "campaign": query.campaign,
            "country": query.country,
        }
        return {column: values for column, values in choices.items() if values}


def select(
    conn: Connection,
    site: Site,
    query: Query,
    search: str = "",
    keys: list[int] | None = None,
    begun_between: tuple[datetime, datetime] | None = None,
) -> Selection:
    """Every word of `search` must be in an article's title, URL or id, and it in `keys`."""
    condition, values = article_condition(conn, site, query, search)
    if keys is not None:
        condition, values = f"{condition} AND a.id = ANY(%b::int[])", [*values, keys]
    if begun_between:
        condition, values = f"{condition} AND {START} BETWEEN %s AND %s", [*values, *begun_between]
    if condition == "true" and not query.first_24_hours:
        return Selection(site, query)
    start_ms = f"(date_part('epoch', {START}) * 1000)::int8" if query.first_24_hours else "0::int8"
    # As one string of bytes: decoding 50,000 rows would take longer than the report.
    (packed,) = one(
        conn,
        f"""SELECT string_agg(int4send(key) || int8send({start_ms}), '') FROM (
                SELECT id AS key, * FROM articles WHERE merged_into IS NULL
                UNION ALL
                SELECT gone.id, kept.* FROM articles gone
                JOIN articles kept ON kept.id = gone.merged_into) AS a
            WHERE site_id = %s AND {condition}""",
        [site.id, *values],
    )
    rows = np.frombuffer(packed or b"", [("key", ">i4"), ("start_ms", ">i8")])
    starts_ms = rows["start_ms"].astype(np.int64) if query.first_24_hours else None
    return Selection(site, query, rows["key"].astype(np.int32), starts_ms)


def article_condition(
    conn: Connection, site: Site, query: Query, search: str = ""
) -> tuple[str, list[Any]]:
    """The filters that concern the article itself, on the table `articles` as `a`."""
    try:
        keys = [get_article(conn, site, public_id).key for public_id in query.article]
    except NotFound as error:
        raise BadInput(f"article: {error}") from None
    filters = [
        ("a.id = ANY(%s)", keys),
        ("a.authors && %s::text[]", query.author),
        ("a.section = ANY(%s)", query.section),
        ("a.tags && %s::text[]", query.tag),
        ("a.published >= %s", query.published_from and start_of(site, query.published_from)),
        ("a.published <= %s", query.published_to and end_of(site, query.published_to)),
        *((SEARCH_CONDITION, word) for word in search.split()),
    ]
    used = [(condition, value) for condition, value in filters if value]
    return " AND ".join(condition for condition, _ in used) or "true", [value for _, value in used]
