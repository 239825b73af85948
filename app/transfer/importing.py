"""Imports a file: all of it, or nothing."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from pydantic import BaseModel, Field, ValidationError

from app.accounts.sites import Site
from app.base.database import Connection
from app.base.errors import BadInput
from app.transfer.columns import Columns
from app.transfer.conventions import Conventions
from app.transfer.identifiers import Identifiers
from app.transfer.kinds import ImportKind
from app.transfer.options import DateOrder, DecimalMark, Spelling, as_flag
from app.transfer.packing import gunzipped
from app.transfer.reading import Source

MAX_FAULTS = 20
PROGRESS_EVERY = 100

Progress = Callable[[float], None]
"""Is told the share of the file that has been read."""


class ImportOptions(BaseModel):
    dry_run: bool = Field(default=False, description="Check the file and change nothing.")
    encoding: str | None = Field(
        default=None, description="If the file is not UTF-8, such as `cp1252`."
    )
    decimal: DecimalMark | None = Field(default=None, description="For numbers like 1.234.")
    dates: DateOrder | None = Field(default=None, description="For dates like 01/02/2024.")


class ImportReport(BaseModel):
    kind: str
    dry_run: bool
    rows: int = Field(description="Rows read.")
    stored: int = Field(description="Records that they made or replaced.")
    ignored_columns: list[str]
    ignored_totals: list[int] = Field(
        description="Rows left out because they hold totals or a note."
    )


def run_import(
    conn: Connection,
    site: Site,
    kind: ImportKind[Any],
    path: Path,
    options: ImportOptions | None = None,
    progress: Progress = lambda share: None,
    spell: Spelling = as_flag,
) -> ImportReport:
    """Raises BadInput, with a line for each of the first faults, and then has changed nothing."""
    options = options or ImportOptions()
    count = 0

    def counted(source: Source) -> Iterator[BaseModel]:
        nonlocal count
        for count, row in enumerate(_valid_rows(source, site, options), 1):
            if count % PROGRESS_EVERY == 0:
                progress(source.share_read())
            yield row

    # On an idle connection, `conn.transaction()` would commit instead of making a savepoint.
    conn.execute("SELECT")
    with gunzipped(path) as plain, conn.transaction(force_rollback=options.dry_run):
        source = Source(plain, Columns(kind), options.encoding, spell)
        stored = kind.store(conn, site, counted(source))
    return ImportReport(
        kind=kind.name,
        dry_run=options.dry_run,
        rows=count,
        stored=stored,
        ignored_columns=list(source.columns.ignored),
        ignored_totals=sorted(source.totals),
    )


@contextmanager
def saved(stream: IO[bytes]) -> Iterator[Path]:
    """An upload or a pipe as a file, since an ambiguous cell has it read twice."""
    with NamedTemporaryFile(prefix="readgauge-import-") as file:
        shutil.copyfileobj(stream, file)
        file.flush()
        yield Path(file.name)


def _valid_rows(source: Source, site: Site, options: ImportOptions) -> Iterator[BaseModel]:
    kind = source.columns.kind
    validate = kind.row.__pydantic_validator__.validate_python
    conventions, identifiers = None, Identifiers(source)
    faults: list[str] = []
    try:
        for number, cells in source.records():
            conventions = conventions or _conventions(source, site, options)
            if kind.passes_over(cells):
                continue
            identifiers.mend(number, cells)
            try:
                row = validate(cells, context=conventions)
            except ValidationError as error:
                faults += (_describe(fault, number, cells, source) for fault in error.errors())
                if len(faults) >= MAX_FAULTS:
                    faults[MAX_FAULTS:] = ["The rest of the file was not checked."]
                    break
            else:
                if not faults:
                    yield row
    except BadInput as error:
        faults.append(str(error))
    if conventions is None and not faults and not source.columns.headings:
        faults.append("The file is empty.")
    if faults:
        raise BadInput(("\n" if len(faults) > 1 else " ").join(["Nothing was imported.", *faults]))


def _conventions(source: Source, site: Site, options: ImportOptions) -> Conventions:
    columns = source.columns

    def reread() -> Iterator[dict[str, Any]]:
        for _, cells in source.records():
            yield {field: cells[field] for field in cells.keys() - columns.text_fields}

    return Conventions(
        zone=site.zone,
        decimal=options.decimal,
        dates=options.dates,
        usual_decimal=source.usual_decimal,
        percent_headed=frozenset(name for name, text in columns.headings.items() if "%" in text),
        reread=reread,
        spell=source.spell,
    )


def _describe(fault: Any, number: int, cells: dict[str, Any], source: Source) -> str:
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if not fault["loc"]:
        return f"Row {number}: {message}."
    field = fault["loc"][0]
    place = f"Row {number}, column {source.columns.headings.get(field, field)}"
    if field not in cells:
        return f"{place}: a value is needed."
    value = str(cells[field])
    shown = repr(value if len(value) <= 60 else value[:60] + "…")
    for subject in ("Input ", "String ", "Value ", "List "):
        message = message.removeprefix(subject)
    is_predicate = message.startswith(("is ", "may ", "names ", "should "))
    return f"{place}: {shown}{'' if is_predicate else ':'} {message}."
