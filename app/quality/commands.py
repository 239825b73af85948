from typing import Annotated

import typer

from app.base.cli import JsonOption, SiteOption, evaluate, export, train
from app.transfer.options import FormatOption, OutputOption


@train.command("quality")
def train_models(domain: SiteOption) -> None:
    """Learn likes from readers' answers, and quality from editors' labels."""
    from app.accounts.command_site import open_site
    from app.quality.printing import print_standings
    from app.quality.training import train_quality

    with open_site(domain) as (conn, site):
        version, standings = train_quality(conn, site)
    typer.echo(f"Version {version} of the quality models is in service.")
    print_standings(standings)


@evaluate.command("quality")
def evaluate_models(domain: SiteOption, as_json: JsonOption = False) -> None:
    """Print the site's figures on quality and preference beside those of Lu et al."""
    from app.accounts.command_site import open_site
    from app.quality.evaluation import evaluate_quality
    from app.quality.printing import print_evaluation

    with open_site(domain) as (conn, site):
        evaluation = evaluate_quality(conn, site)
    if as_json:
        typer.echo(evaluation.model_dump_json(indent=2))
    else:
        print_evaluation(evaluation)


@export.command("feedback")
def export_feedback(
    domain: SiteOption,
    since: Annotated[
        str | None,
        typer.Option(metavar="CURSOR", help="The cursor of an earlier export, or a date or time."),
    ] = None,
    file_format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """A row for each reading, with the probability that the reader liked it."""
    from app.accounts.command_site import open_site
    from app.quality.feedback import feedback_table
    from app.transfer.writing import write_table

    with open_site(domain) as (conn, site):
        table, cursor = feedback_table(conn, site, since)
    write_table(table, file_format, output)
    typer.echo(f"To continue from here: --since {cursor}", err=True)
