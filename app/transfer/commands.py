import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from app.base.cli import JsonOption, SiteOption, cli
from app.base.errors import BadInput
from app.transfer.options import DateOrder, DecimalMark


@cli.command("import")
def import_file(
    kind_name: Annotated[
        str,
        typer.Argument(metavar="KIND", help="articles, history, readings, labels or link-clicks."),
    ],
    path: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="CSV or JSON Lines (also gzipped), .xlsx or Parquet; - for stdin."
        ),
    ],
    domain: SiteOption,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the file and change nothing.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="If the file is not UTF-8, such as cp1252.")
    ] = None,
    decimal: Annotated[
        DecimalMark | None, typer.Option(help="The decimal mark, if 1.234 is ambiguous.")
    ] = None,
    dates: Annotated[
        DateOrder | None, typer.Option(help="The order, if 01/02/2024 is ambiguous.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Import a file: all of it or, if a row has a fault, nothing."""
    from app.accounts.command_site import open_site
    from app.base.progress import progress_bar
    from app.transfer.importing import ImportOptions, run_import, saved
    from app.transfer.kinds import import_kind

    kind = import_kind(kind_name)
    options = ImportOptions(dry_run=dry_run, encoding=encoding, decimal=decimal, dates=dates)
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
        if str(path) == "-" or not path.is_file():
            path = stack.enter_context(saved(stream))
        conn, site = stack.enter_context(open_site(domain))
        show = stack.enter_context(progress_bar(f"Importing {kind.name}"))
        report = run_import(conn, site, kind, path, options, lambda share: show(share, 1))
    if as_json:
        typer.echo(report.model_dump_json())
        return
    rows = f"{report.rows:,} row{'' if report.rows == 1 else 's'} of {kind.name}"
    typer.echo(f"Checked {rows}. Nothing was changed." if dry_run else f"Imported {rows}.")
    if report.ignored_columns:
        typer.echo(f"Ignored these columns: {', '.join(report.ignored_columns)}.", err=True)
    for number in report.ignored_totals:
        typer.echo(f"Ignored row {number}, which holds totals or a note.", err=True)
