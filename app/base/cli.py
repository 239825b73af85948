"""The command line's groups, on which each feature registers its commands."""

from typing import Annotated

import typer

cli = typer.Typer(
    help="Reading analytics for news sites.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def command_group(name: str, summary: str) -> typer.Typer:
    group = typer.Typer(help=summary, no_args_is_help=True, rich_markup_mode=None)
    cli.add_typer(group, name=name)
    return group


export = command_group("export", "Write a site's data to stdout or a file.")
train = command_group("train", "Train a model and put it in service.")
evaluate = command_group("evaluate", "Cross-validate a model on a site's own data.")

SiteOption = Annotated[str, typer.Option("--site", metavar="DOMAIN", help="The site's domain.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
