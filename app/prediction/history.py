"""Figures from a site's former analytics tool."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationInfo, field_validator, model_validator

from app.accounts.sites import Site
from app.articles.bulk import copy_rows
from app.articles.identity import resolve_references
from app.base.database import Connection
from app.transfer.cells import Count, Duration, Reference, Share
from app.transfer.numbers import plain, read_either
from models_core.engagement.targets import LEVELS, LONGEST_DWELL, TARGETS

SHARES = (*TARGETS[LEVELS], "read_rate")
# Four shares, each rounded to a whole percentage, may be this far from summing to 1.
ROUNDING = 0.021


class HistoryRow(BaseModel):
    article: Reference
    views: Count
    bounce: Share | None = None
    shallow: Share | None = None
    deep: Share | None = None
    complete: Share | None = None
    dwell_seconds: Annotated[Duration, Field(le=LONGEST_DWELL)] | None = None
    read_rate: Share | None = None

    @field_validator(*SHARES, mode="before")
    @classmethod
    def _with_percent_sign(cls, value: Any, info: ValidationInfo) -> Any:
        in_percent = info.context and info.field_name in _percent_columns(info.context.reread)
        return f"{value}%" if in_percent and _bare_number(value) is not None else value

    @model_validator(mode="after")
    def _levels_add_up(self) -> Self:
        """Also fills in what follows from the levels that are given."""
        levels = {name: getattr(self, name) for name in TARGETS[LEVELS]}
        missing = [name for name, share in levels.items() if share is None]
        total = sum(filter(None, levels.values()))
        if total > 1 + ROUNDING or (not missing and total < 1 - ROUNDING):
            raise ValueError(f"the levels add up to {total:.0%}, but each view has exactly one")
        has_no_comments = missing == ["complete"] and total >= 1 - ROUNDING
        if len(missing) == 1 and not has_no_comments:
            setattr(self, missing[0], max(1 - total, 0))
        if self.read_rate is None:
            if self.deep is not None and (self.complete is not None or has_no_comments):
                self.read_rate = min(self.deep + (self.complete or 0), 1)
            elif self.bounce is not None and self.shallow is not None:
                self.read_rate = max(1 - self.bounce - self.shallow, 0)
        return self


@lru_cache(maxsize=4)
def _percent_columns(reread: Callable[[], Iterable[Mapping[str, Any]]]) -> frozenset[str]:
    """The columns of percentages with no sign: most of their numbers, and not one, exceed 1."""
    lead = Counter[str]()
    for cells in reread():
        for name in SHARES:
            if (number := _bare_number(cells.get(name))) and number != 1:
                lead[name] += 1 if number > 1 else -1
    columns = {name for name in SHARES if lead[name] > 1}
    # Comments are often rarer than 1%, which alone would look like a fraction.
    return frozenset(columns | {"complete"} if "deep" in columns else columns)


def _bare_number(value: Any) -> float | None:
    return read_either(plain(str(value)))


def store_history(conn: Connection, site: Site, rows: Iterable[HistoryRow]) -> int:
    latest: dict[str, tuple[Any, ...]] = {}
    for row in rows:
        # Moved to the end, so that the last row also wins between an article's id and its URL.
        latest.pop(row.article, None)
        latest[row.article] = (row.views, *(getattr(row, name) for name in TARGETS))
    keys = resolve_references(conn, site, latest)
    by_key = {keys[reference]: figures for reference, figures in latest.items()}
    # Two imports at once take turns here.
    conn.execute("SELECT FROM sites WHERE id = %s FOR NO KEY UPDATE", [site.id])
    conn.execute("DELETE FROM article_history WHERE article_id = ANY(%b::int[])", [list(by_key)])
    columns = {"article_id": "int4", "views": "int8"} | dict.fromkeys(TARGETS, "float8")
    copy_rows(conn, "article_history", columns, ((key, *row) for key, row in by_key.items()))
    return len(by_key)
