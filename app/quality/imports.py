"""`import labels` and `import readings`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import islice
from operator import attrgetter
from typing import Annotated, Any, TypeVar
from uuid import UUID

from pydantic import BaseModel, Field, model_validator

from app.accounts.roles import Role
from app.accounts.sites import Site
from app.articles.bulk import copy_rows
from app.articles.identity import resolve_references
from app.base.database import Connection
from app.quality.labels import Grade, Judgement, Label, majority, store_labels
from app.quality.readings import QUESTIONS
from app.transfer.cells import Count, Duration, Moment, Number, Ratio, Reference, YesNo
from app.transfer.kinds import ImportKind

BATCH_ROWS = 10_000
READINGS_RATER = "imported readings"

Name = Annotated[str, Field(max_length=300)]
Answer = Annotated[Count, Field(ge=1, le=5)]
Tally = Annotated[Count, Field(le=1_000_000)]


class LabelRow(Label):
    article: Reference


class ReadingRow(BaseModel):
    reader: Name
    article: Reference
    reading: Name | None = None
    """The id that an export gave it."""
    paywalled: YesNo = False
    time: Moment | None = None
    list: Name | None = None
    position: Tally | None = None
    topic: Name | None = None
    topic_interest: Annotated[Count, Field(le=5)] | None = None
    quality: Grade | None = None
    clicked: YesNo | None = None
    teaser_seconds: Duration | None = None
    dwell_seconds: Duration | None = None
    reading_ratio: Annotated[Ratio, Field(le=10)] | None = None
    reading_speed: Annotated[Number, Field(ge=0)] | None = None
    direction_changes: Tally | None = None
    intervals: Tally | None = None
    before_read: Answer | None = None
    after_read: Answer | None = None
    post_task: Answer | None = None
    perceived_quality: Answer | None = None
    title_consistency: Answer | None = None

    @model_validator(mode="before")
    @classmethod
    def _unknown_reader(cls, cells: Any) -> Any:
        """An export names no reader under Global Privacy Control. They count as seen once."""
        if "reader" not in cells and "reading" in cells:
            return cells | {"reader": cells["reading"]}
        return cells

    @property
    def was_read(self) -> bool:
        """Where `clicked` does not say: any row but one that tells only of a teaser."""
        if self.clicked is not None:
            return self.clicked
        given = self.model_fields_set
        return bool(given & _OF_A_READING) or not given & {"teaser_seconds", "position"}


_OF_A_READING = {
    *("dwell_seconds", "reading_ratio", "reading_speed", "direction_changes", "intervals"),
    *("before_read", "after_read", "perceived_quality", "title_consistency", "reading"),
}
_GIVEN = {
    "time": "timestamptz",
    **dict.fromkeys(["list", "topic"], "text"),
    **dict.fromkeys(["position", "direction_changes", "intervals"], "int4"),
    **dict.fromkeys(
        ["teaser_seconds", "dwell_seconds", "reading_ratio", "reading_speed"], "float8"
    ),
    **dict.fromkeys(QUESTIONS, "int2"),
}
_COLUMNS = {
    **{"id": "uuid", "article_id": "int4", "reader": "int8", "reader_id": "text"},
    **{"day": "date", "clicked": "bool", **_GIVEN},
}
_given = attrgetter(*_GIVEN)

Row = TypeVar("Row", LabelRow, ReadingRow)


def _with_articles(
    conn: Connection, site: Site, rows: Iterable[Row]
) -> Iterator[list[tuple[int, Row]]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH_ROWS)):
        keys = resolve_references(conn, site, [row.article for row in batch])
        yield [(keys[row.article], row) for row in batch]


def import_labels(conn: Connection, site: Site, rows: Iterable[LabelRow]) -> int:
    count = 0
    for batch in _with_articles(conn, site, rows):
        labels = {(article, row.rater): row for article, row in batch}
        store_labels(conn, site, labels)
        count += len(labels)
    return count


def import_readings(conn: Connection, site: Site, rows: Iterable[ReadingRow]) -> int:
    count = 0
    grades: defaultdict[int, list[str]] = defaultdict(list)
    for batch in _with_articles(conn, site, rows):
        tracked = _tracked_here(conn, site, {row.reading for _, row in batch if row.reading})
        new = [(key, row) for key, row in batch if not (row.paywalled or row.reading in tracked)]
        count += _store(conn, site, new)
        for article, row in batch:
            if row.quality:
                grades[article].append(row.quality)
    verdicts = {
        (article, READINGS_RATER): Judgement(quality=majority(votes))
        for article, votes in grades.items()
    }
    store_labels(conn, site, verdicts)
    return count


def _tracked_here(conn: Connection, site: Site, names: set[str]) -> set[str]:
    """An export that is imported where it came from must not count its views twice."""
    ids = [UUID(name) for name in names if len(name) == 32 and not name.strip("0123456789abcdef")]
    query = "SELECT id FROM views WHERE id = ANY(%b::uuid[]) AND site_id + 0 = %s"
    return {row.id.hex for row in conn.execute(query, [ids, site.id])} if ids else set()


def _store(conn: Connection, site: Site, batch: Sequence[tuple[int, ReadingRow]]) -> int:
    rows = {}
    for article, row in batch:
        key = reading_id(row.reader, article, row.list, row.time)
        reader = int.from_bytes(blake2b(row.reader.encode(), digest_size=8).digest(), signed=True)
        day = row.time and site.day_of(row.time)
        rows[key] = (key, article, reader, row.reader, day, row.was_read, *_given(row))
    names = ", ".join(_COLUMNS)
    conn.execute(f"CREATE TEMP TABLE new_readings AS SELECT {names} FROM readings WITH NO DATA")
    copy_rows(conn, "new_readings", _COLUMNS, rows.values())
    new, held = (", ".join(f"{table}.{name}" for name in _COLUMNS) for table in ("excluded", "r"))
    conn.execute(
        f"""INSERT INTO readings AS r (site_id, imported, {names})
            SELECT %s, true, * FROM new_readings
            ON CONFLICT (id, site_id) DO UPDATE SET ({names}) = ({new}), written_at = now()
            WHERE ({held}) IS DISTINCT FROM ({new})""",
        [site.id],
    )
    conn.execute("DROP TABLE new_readings")
    return len(rows)


def reading_id(reader: str, article: int, list_name: str | None, time: Any) -> UUID:
    """An imported reading's key."""
    key = json.dumps([reader, article, list_name, time and time.timestamp()])
    return UUID(bytes=blake2b(key.encode(), digest_size=16).digest())


_ARTICLE = dict.fromkeys(["article_id", "id", "url", "article_url"], "article")

KINDS = [
    ImportKind(
        "labels",
        LabelRow,
        import_labels,
        aliases=_ARTICLE | {"overall_quality": "quality", "persuasion": "title_persuasion"},
        role=Role.EDITOR,
    ),
    ImportKind(
        "readings",
        ReadingRow,
        import_readings,
        aliases=dict.fromkeys(["article_id", "url", "article_url"], "article")
        | dict.fromkeys(["reader_id", "user", "user_id"], "reader")
        | dict.fromkeys(["timestamp", "date"], "time")
        | {"dwell": "dwell_seconds", "dwell_time": "dwell_seconds", "view": "reading"},
        # `export views` also holds those of home and section pages.
        passes_over=lambda cells: "reading" in cells and "article" not in cells,
    ),
]
