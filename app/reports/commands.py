from typing import TYPE_CHECKING, Annotated

import typer

from app.base.cli import SiteOption, export, train
from app.transfer.options import FormatOption, OutputOption

if TYPE_CHECKING:
    from app.reports.query import Query

FromOption = Annotated[str, typer.Option("--from", metavar="DATE", help="The first day.")]
ToOption = Annotated[str, typer.Option("--to", metavar="DATE", help="The last day.")]
FilterOption = Annotated[
    list[str] | None,
    typer.Option("--filter", metavar="NAME=VALUE", help="As in REST, such as device=mobile."),
]


@export.command("articles")
def export_articles(
    domain: SiteOption,
    first: FromOption = "",
    last: ToOption = "",
    filters: FilterOption = None,
    text: Annotated[bool, typer.Option("--text", help="Add each article's text.")] = False,
    file_format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """A row per article, with its figures."""
    from app.accounts.command_site import open_site
    from app.reports.exports import articles_table
    from app.transfer.writing import write_table

    with open_site(domain) as (conn, site):
        table = articles_table(conn, site, _query(first, last, filters), text)
    write_table(table, file_format, output)


@export.command("views")
def export_views(
    domain: SiteOption,
    first: FromOption = "",
    last: ToOption = "",
    filters: FilterOption = None,
    file_format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """A row per ended view, oldest first."""
    from app.accounts.command_site import open_site
    from app.reports.view_export import views_table
    from app.transfer.writing import write_table

    with open_site(domain) as (conn, site):
        table = views_table(conn, site, _query(first, last, filters))
    write_table(table, file_format, output)


@train.command("patterns")
def train_reading_patterns(domain: SiteOption) -> None:
    """Find the ways in which readers move through articles."""
    from app.accounts.command_site import open_site
    from app.reports.patterns import train_patterns

    with open_site(domain) as (conn, site):
        patterns = train_patterns(conn, site)
    typer.echo("These reading patterns are in service:")
    for pattern in patterns:
        typer.echo(f"{pattern.weight:7.1%}  {pattern.name}")


def _query(first: str, last: str, filters: list[str] | None) -> "Query":
    from app.reports.query import Query

    pairs = [pair.partition("=") for pair in filters or ()]
    if bare := [name for name, equals, _ in pairs if not equals]:
        raise typer.BadParameter(f"write {bare[0]!r} as NAME=VALUE.", param_hint="--filter")
    return Query.parse(
        [("from", first), ("to", last), *((name, value) for name, _, value in pairs)]
    )
