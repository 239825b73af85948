from pathlib import Path
from typing import Annotated

import typer

from app.accounts.commands import Domain, site_commands
from app.base.cli import SiteOption, cli, command_group
from app.base.errors import BadInput

reader_commands = command_group("reader", "Export or erase one reader, by the site's own id.")

File = Annotated[Path, typer.Argument(metavar="FILE")]
ReaderId = Annotated[str, typer.Argument(metavar="ID", help="As the site gave it.")]
MONTHS_HELP = "A number of months, or `forever`."


@cli.command()
def backup(
    file: File,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a file that is no backup.")
    ] = False,
) -> None:
    """Write all sites, users and models to one file, while collecting goes on."""
    from rich.filesize import decimal

    from app.base.logs import configure_logs
    from app.base.progress import progress_bar
    from app.operations.backup import back_up

    configure_logs()
    with progress_bar("Backing up") as progress:
        back_up(file, replace=force, progress=progress)
    typer.echo(f"Wrote {file} ({decimal(file.stat().st_size)}).")


@cli.command()
def restore(
    file: File,
    force: Annotated[
        bool, typer.Option("--force", help="Replace all that the database holds.")
    ] = False,
) -> None:
    """Load a backup into an empty database, and migrate it."""
    from app.base.logs import configure_logs
    from app.base.progress import progress_bar
    from app.operations import restore as restoring

    configure_logs()
    with progress_bar("Restoring") as progress:
        manifest = restoring.restore(file, replace=force, progress=progress)
    typer.echo(f"Restored the backup of {manifest.taken_at:%Y-%m-%d %H:%M %Z}.")


@cli.command()
def doctor(
    pages: Annotated[
        list[str] | None,
        typer.Option("--page", metavar="URL", help="Fetch this page and check its snippet."),
    ] = None,
) -> None:
    """Check the database, workers, disk, proxy and snippets, and say what to do."""
    from app.base.logs import configure_logs
    from app.operations.doctor import examine
    from app.operations.findings import Verdict

    configure_logs()
    failed = False
    for finding in examine(pages or ()):
        typer.echo(f"{finding.verdict:<8}{finding.subject}: {finding.text}")
        failed |= finding.verdict is Verdict.FAULT
    raise typer.Exit(int(failed))


@site_commands.command("retention")
def site_retention(
    domain: Domain,
    traces: Annotated[str | None, typer.Option(metavar="MONTHS", help=MONTHS_HELP)] = None,
    views: Annotated[str | None, typer.Option(metavar="MONTHS", help=MONTHS_HELP)] = None,
) -> None:
    """Show or set how long traces and views are kept. Reports keep their history."""
    from app.accounts.command_site import open_site
    from app.operations import retention

    typed = {"trace_months": traces, "view_months": views}
    change = {name: _months(text) for name, text in typed.items() if text is not None}
    with open_site(domain) as (conn, site):
        kept = retention.get_retention(conn, site).model_copy(update=change)
        if change:
            retention.set_retention(conn, site, kept)
    for what, months in (("Traces", kept.trace_months), ("Views", kept.view_months)):
        typer.echo(f"{what}: {f'{months} months' if months else 'forever'}")


def _months(text: str) -> int | None:
    from app.operations.retention import MAX_MONTHS

    choices = {str(months): months for months in range(1, MAX_MONTHS + 1)} | {"forever": None}
    if text.lower() not in choices:
        raise BadInput(f"{text!r} is neither 1 to {MAX_MONTHS} months nor `forever`.")
    return choices[text.lower()]


@site_commands.command("delete")
def delete_site(
    domain: Domain, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Delete a site with all its articles, views, models and tokens."""
    from app.accounts.command_site import open_site
    from app.base.database import transaction
    from app.operations import site_deletion

    with open_site(domain) as (_, site):
        pass
    if not yes:
        typer.confirm(f"Delete {site.domain} and all its data for good?", abort=True, err=True)
    with transaction() as conn:
        site_deletion.delete_site(conn, site)
    site_deletion.purge_site(site.id)
    typer.echo(f"Deleted {site.domain}.")


@reader_commands.command("export")
def export_reader(reader_id: ReaderId, domain: SiteOption) -> None:
    """Print all that is stored of a reader, as JSON."""
    from app.accounts.command_site import open_site
    from app.operations import readers

    with open_site(domain) as (conn, site):
        typer.echo(readers.export_reader(conn, site, reader_id).model_dump_json())


@reader_commands.command("erase")
def erase_reader(reader_id: ReaderId, domain: SiteOption) -> None:
    """Delete all that is stored of a reader."""
    from app.accounts.command_site import open_site
    from app.operations import readers

    with open_site(domain) as (conn, site):
        erased = readers.erase_reader(conn, site, reader_id).erased
    counts = ", ".join(f"{table}: {rows:,}" for table, rows in erased.items() if rows)
    typer.echo(f"Erased {counts}." if counts else f"{site.domain} holds nothing of that reader.")
