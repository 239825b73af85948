"""What reports add up, in DuckDB's SQL, and the summaries that hold those sums ready."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from app.collect.readers import Device
from app.pageviews.sources import Source
from app.pageviews.views import Kind
from app.reports.clock import QUARTER_SECONDS
from app.reports.facts import LENGTH_EDGES
from models_core.reading import Level
from models_core.reading.totals import PARTS

FACTS = "facts"

CELL_COLUMNS = ("kind", "length", "device", "source")
CELLS = (len(Kind), len(LENGTH_EDGES) + 1, len(Device), len(Source))
"""A cell is one kind and length of page, read on one device from one source."""
CELL = f"((kind::SMALLINT * {CELLS[1]} + length) * {CELLS[2]} + device) * {CELLS[3]} + source"

BASIC_SUMS = {
    "views": "1",
    "shallow": f"(level = {Level.SHALLOW})::TINYINT",
    "read": f"(level >= {Level.DEEP})::TINYINT",
    "complete": f"(level = {Level.COMPLETE})::TINYINT",
    "finished": "finished",
    "dwell_ms": "dwell_ms",
    "engaged_ms": "engaged_ms",
    "read_share": "read_share",
    "reading_ratio": "reading_ratio",
    "followed": "followed",
    "went_on": "went_on",
}
"""What one view adds to each."""
ONWARD_SUMS = {"followed", "went_on"}

REGIONS = ("header_ms", "body_ms", "comments_ms")


@dataclass(frozen=True)
class Measure:
    """A column of the facts in another unit, or as a share of the regions' time."""

    column: str
    scale: float = 1.0
    is_share: bool = False

    @property
    def sql(self) -> str:
        whole = f" / greatest({' + '.join(REGIONS)}, 1)" if self.is_share else ""
        return f"{self.column}::DOUBLE * {self.scale:e}{whole}"


# The rows of Lagun and Lalmas's Table 1.
LEVEL_MEASURES = {
    "dwell_seconds": Measure("dwell_ms", 1e-3),
    "header_seconds": Measure("header_ms", 1e-3),
    "body_seconds": Measure("body_ms", 1e-3),
    "comments_seconds": Measure("comments_ms", 1e-3),
    "header_share": Measure("header_ms", is_share=True),
    "body_share": Measure("body_ms", is_share=True),
    "comments_share": Measure("comments_ms", is_share=True),
    "read_share": Measure("read_share", 1 / PARTS),
    "comment_clicks": Measure("interactions"),
}
LEVEL_SUMS = {
    f"{name}_{power}": " * ".join([f"({measure.sql})"] * power)
    for name, measure in LEVEL_MEASURES.items()
    for power in (1, 2)
}
SUMS = BASIC_SUMS | LEVEL_SUMS


class Form(Enum):
    """What a table's rows stand for."""

    WEIGHTED = auto()
    """A view, or a view taken back."""
    NETTED = auto()
    """A view. Leaving the weights out saves a third of the time."""
    SUMMARY = auto()

    def sum_of(self, name: str) -> str:
        """Of one of `SUMS`, or else of a column that holds a value for each view.

        Doubles hold these whole numbers exactly, and add up quicker than 128-bit integers.
        """
        if self is Form.SUMMARY and name in SUMS:
            return f"sum({name}::DOUBLE)"
        value = f"({SUMS.get(name, name)})::DOUBLE"
        return f"sum({value})" if self is Form.NETTED else f"sum(views * {value})"

    def column(self, name: str) -> str:
        """A summary stores the quarter hour, which facts hold only as a time."""
        is_derived = name == "quarter" and self is not Form.SUMMARY
        return f"started_ms // {QUARTER_SECONDS * 1000}" if is_derived else name


@dataclass(frozen=True)
class Summary:
    """A chunk's facts, grouped. Stored summaries must keep their columns."""

    name: str
    dimensions: tuple[str, ...]
    sums: tuple[str, ...]


_COMMON = ("day", "standing", "kind", "device", "source")
SUMMARIES = (
    Summary("by_level", (*_COMMON, "length", "level"), tuple(SUMS)),
    Summary("by_quarter", (*_COMMON, "quarter"), ("views", "read", "finished", "dwell_ms")),
    Summary(
        "by_audience",
        (*_COMMON, "referrer_host", "campaign", "country", "segments"),
        tuple(BASIC_SUMS),
    ),
)


def smallest_layout(columns: Collection[str], sums: Collection[str]) -> str:
    for summary in SUMMARIES:
        if set(columns) <= set(summary.dimensions) and set(sums) <= set(summary.sums):
            return summary.name
    return FACTS
