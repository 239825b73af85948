from typing import Annotated

import typer

from app.base.cli import JsonOption, SiteOption, evaluate, train


@train.command("engagement")
def train_engagement(
    domain: SiteOption,
    force: Annotated[
        bool, typer.Option("--force", help="Serve it even if it does worse than the last.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Learn from the site's articles how a draft will be read."""
    from app.accounts.command_site import open_site
    from app.base.progress import progress_bar
    from app.prediction import printing, training

    with open_site(domain) as (conn, site), progress_bar("Training") as progress:
        trained = training.train_engagement(conn, site, force=force, progress=progress)
    typer.echo(trained.model_dump_json(indent=2) if as_json else printing.training_text(trained))


@evaluate.command("engagement")
def evaluate_engagement(domain: SiteOption, as_json: JsonOption = False) -> None:
    """Print Pearson's r by feature set and target: over ten folds, and split by time."""
    from app.accounts.command_site import open_site
    from app.base.progress import progress_bar
    from app.prediction import evaluation, printing

    with open_site(domain) as (conn, site), progress_bar("Evaluating") as progress:
        result = evaluation.evaluate_engagement(conn, site, progress)
    typer.echo(result.model_dump_json(indent=2) if as_json else printing.evaluation_text(result))
