"""Figures from a site's former analytics tool."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, model_validator

from app.accounts.sites import Site
from app.articles.bulk import copy_rows
from app.articles.identity import find_references, find_urls, resolve_references
from app.base.database import Connection
from app.transfer.cells import Count, Duration, Reference, Share, share_among
from models_core.engagement.targets import COMPLETE, LEVELS, LONGEST_DWELL, TARGETS

# Four shares, each rounded to a whole percentage, may be this far from summing to 1.
ROUNDING = 0.021

Level = Annotated[float, share_among(*TARGETS[LEVELS])]


class HistoryRow(BaseModel):
    article: Reference
    views: Count
    bounce: Level | None = None
    shallow: Level | None = None
    deep: Level | None = None
    complete: Level | None = None
    dwell_seconds: Annotated[Duration, Field(le=LONGEST_DWELL)] | None = None
    read_rate: Share | None = None
    url: Reference | None = None
    """Finds the article if its id does not: the former tool may have had ids of its own."""

    @model_validator(mode="after")
    def _shares_agree(self) -> Self:
        """Also fills in what follows from the levels that are given."""
        # Tools write 0 for every share of an article that nobody opened. It weighs nothing.
        if self.views:
            self._fill_level()
            self._fill_read_rate()
        return self

    @property
    def shows_comments(self) -> bool:
        """Whether `complete` was given, or the other levels leave more for it than rounding."""
        return "complete" in self.model_fields_set or (self.complete or 0) > ROUNDING

    def _fill_level(self) -> None:
        levels = {name: getattr(self, name) for name in TARGETS[LEVELS]}
        missing = [name for name, share in levels.items() if share is None]
        total = sum(filter(None, levels.values()))
        if total > 1 + ROUNDING or (not missing and total < 1 - ROUNDING):
            raise ValueError(f"the levels add up to {total:.0%}, but each view has exactly one")
        if len(missing) == 1:
            setattr(self, missing[0], max(1 - total, 0))
            self.model_fields_set.remove(missing[0])  # It was not given.

    def _fill_read_rate(self) -> None:
        if self.deep is not None and self.complete is not None:
            implied = min(self.deep + self.complete, 1)
        elif self.bounce is not None and self.shallow is not None:
            implied = max(1 - self.bounce - self.shallow, 0)
        else:
            return
        if self.read_rate is None:
            self.read_rate = implied
        elif abs(self.read_rate - implied) > ROUNDING:
            raise ValueError(
                f"read_rate is {self.read_rate:.0%}, but deep plus complete is {implied:.0%}"
            )


def store_history(conn: Connection, site: Site, rows: Iterable[HistoryRow]) -> int:
    latest: dict[str, list[Any]] = {}
    urls: dict[str, str] = {}
    has_comments = False
    for row in rows:
        # Moved to the end, so that the last row also wins between an article's id and its URL.
        latest.pop(row.article, None)
        latest[row.article] = [row.views, *(getattr(row, name) for name in TARGETS)]
        if row.url and row.url != row.article:
            urls[row.article] = row.url
        has_comments |= row.shows_comments
    # Decided for the whole file: row by row, only the much discussed articles would have the level.
    if not has_comments:
        for figures in latest.values():
            figures[1 + COMPLETE] = None
    keys = _article_keys(conn, site, latest, urls)
    by_key = {keys[reference]: figures for reference, figures in latest.items()}
    # Two imports at once take turns here.
    conn.execute("SELECT FROM sites WHERE id = %s FOR NO KEY UPDATE", [site.id])
    conn.execute("DELETE FROM article_history WHERE article_id = ANY(%b::int[])", [list(by_key)])
    columns = {"article_id": "int4", "views": "int8"} | dict.fromkeys(TARGETS, "float8")
    copy_rows(conn, "article_history", columns, ((key, *row) for key, row in by_key.items()))
    return len(by_key)


def _article_keys(
    conn: Connection, site: Site, references: Iterable[str], urls: Mapping[str, str]
) -> dict[str, int]:
    unknown = urls.keys() - find_references(conn, site, urls).keys()
    by_url = find_urls(conn, site, (urls[name] for name in unknown))
    found = {name: by_url[urls[name]] for name in unknown if urls[name] in by_url}
    return found | resolve_references(conn, site, (n for n in references if n not in found))
