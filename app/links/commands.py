import typer

from app.base.cli import JsonOption, SiteOption, evaluate, train


@train.command("links")
def train_links(domain: SiteOption, as_json: JsonOption = False) -> None:
    """Learn which links readers want, and what a draft should link to."""
    from app.accounts.command_site import open_site
    from app.base.progress import progress_bar
    from app.links import printing, training

    with open_site(domain) as (conn, site), progress_bar("Training") as progress:
        trained = training.train_links(conn, site, progress)
    typer.echo(trained.model_dump_json(indent=2) if as_json else printing.training_text(trained))


@evaluate.command("links")
def evaluate_links(domain: SiteOption, as_json: JsonOption = False) -> None:
    """Print nDCG and cumulative precision on held-out pages, by feature group and traffic."""
    from app.accounts.command_site import open_site
    from app.base.progress import progress_bar
    from app.links import corpus, printing
    from models_core.links.evaluation import evaluate

    with open_site(domain) as (conn, site), progress_bar("Evaluating") as progress:
        result = evaluate(*corpus.load_corpus(conn, site), progress)
    typer.echo(result.model_dump_json(indent=2) if as_json else printing.evaluation_text(result))
