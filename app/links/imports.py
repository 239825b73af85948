"""`readgauge import link-clicks`."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

from app.accounts.sites import Site
from app.articles import urls
from app.articles.bulk import copy_rows
from app.articles.identity import find_urls, resolve_references
from app.base.database import Connection
from app.links.places import find_targets
from app.pageviews.targets import ids_of_keys
from app.transfer.cells import Count, Moment, Reference
from app.transfer.kinds import ImportKind
from models_core.links.contexts import period_of

MOST_CLICKS = 10**12
# How analytics tools and proxies say that they do not know.
NO_COUNTRY = {"(NOT SET)", "UNKNOWN", "N/A", "-", "XX", "ZZ", "T1"}
NO_PAGE = re.compile(r"(mailto|tel|sms|javascript|whatsapp):|#(\D|$)", re.IGNORECASE)

Key = tuple[str, str, datetime | None, str]


class Logged(NamedTuple):
    source: int
    target: int
    time: datetime | None
    country: str
    clicks: int


def _country(text: str) -> str:
    if (code := text.upper()) in NO_COUNTRY:
        return ""
    if not re.fullmatch("[A-Z]{2}", code):
        raise ValueError("should be two letters, such as GB")
    return code


class ClickRow(BaseModel):
    source: Reference
    target: Reference
    clicks: Annotated[Count, Field(le=MOST_CLICKS)] | None = None
    time: Moment | None = None
    country: Annotated[str, AfterValidator(_country)] = ""


def store_clicks(conn: Connection, site: Site, rows: Iterable[ClickRow]) -> int:
    """A row with `clicks` replaces the earlier one with its key. A row without is one click."""
    counts: Counter[Key] = Counter()
    for row in rows:
        key = (row.source, row.target, row.time, row.country)
        counts[key] = counts[key] + 1 if row.clicks is None else row.clicks

    sources = resolve_references(conn, site, (source for source, *_ in counts))
    targets = _target_ids(conn, site, dict.fromkeys(target for _, target, *_ in counts))
    log = [
        Logged(sources[source], targets[target], time, country, clicks)
        for (source, target, time, country), clicks in counts.items()
    ]
    # Two imports at once take turns here.
    conn.execute("SELECT FROM sites WHERE id = %s FOR NO KEY UPDATE", [site.id])
    query = "SELECT id, merged_into FROM articles WHERE merged_into = ANY(%b::int[])"
    merged = dict(conn.execute(query, [list(sources.values())]).fetchall())
    touched = [*set(sources.values()), *merged]
    _delete_replaced(conn, site, log, touched, merged)
    copy_rows(
        conn,
        "link_click_log",
        {"source_id": "int4", "target_id": "int4", "time": "timestamptz", "country": "text"}
        | {"clicks": "int8", "period": "int2"},
        ((*row, period_of(row.time)) for row in log if row.clicks),
    )
    for statement in (
        "DELETE FROM link_clicks WHERE imported AND source_id = ANY(%b::int[])",
        """INSERT INTO link_clicks (source_id, target_id, period, country, clicks, imported)
           SELECT source_id, target_id, period, country, sum(clicks), true FROM link_click_log
           WHERE source_id = ANY(%b::int[]) GROUP BY 1, 2, 3, 4""",
    ):
        conn.execute(statement, [touched])
    return len(counts)


def _target_ids(conn: Connection, site: Site, references: Iterable[str]) -> dict[str, int]:
    """An unknown target becomes an article, unless it is another site's page."""
    aliases = {name: urls.alias_of(site, name) for name in references}
    elsewhere = {name: alias for name, alias in aliases.items() if alias and alias[:2] == "//"}
    articles = resolve_references(conn, site, [name for name in aliases if name not in elsewhere])
    articles |= find_urls(conn, site, elsewhere)
    query = "SELECT id, public_id FROM articles WHERE id = ANY(%b::int[])"
    public_ids = dict(conn.execute(query, [list(articles.values())]).fetchall())
    keys = elsewhere | {name: urls.id_alias(public_ids[key]) for name, key in articles.items()}
    ids = ids_of_keys(conn, site, keys.values())
    return {name: ids[key] for name, key in keys.items()}


def _delete_replaced(
    conn: Connection, site: Site, new: list[Logged], sources: list[int], merged: dict[int, int]
) -> None:
    """Rows are matched by article, whichever of its ids and URLs named it at the time."""
    old = conn.execute(
        """SELECT ctid::text AS place, source_id AS source, target_id AS target, time, country
           FROM link_click_log
           WHERE source_id = ANY(%b::int[]) AND (time IS NULL OR time >= %s::timestamptz)""",
        [sources, min((row.time for row in new if row.time), default=None)],
        binary=True,
    ).fetchall()
    if not old:
        return
    targets = find_targets(conn, site, {row.target for row in (*old, *new)})

    def key(row: Logged) -> object:
        return merged.get(row.source, row.source), targets[row.target], row.time, row.country

    replaced = set(map(key, new))
    places = [row.place for row in old if key(row) in replaced]
    conn.execute("DELETE FROM link_click_log WHERE ctid = ANY(%s::tid[])", [places])


OTHER_HEADINGS = {
    "source": ["from", "source_url", "page", "page_location", "prev"],
    "target": ["to", "destination", "target_url", "link_url", "link", "curr"],
    "clicks": ["count", "event_count", "n"],
    "time": ["timestamp", "date"],
    "country": ["country_code", "country_id"],
}
ALIASES = {heading: field for field, headings in OTHER_HEADINGS.items() for heading in headings}


def _leads_to_no_page(cells: Mapping[str, Any]) -> bool:
    return bool(NO_PAGE.match(str(cells.get("target"))))


KINDS = [
    ImportKind(
        "link-clicks", ClickRow, store_clicks, aliases=ALIASES, passes_over=_leads_to_no_page
    )
]
