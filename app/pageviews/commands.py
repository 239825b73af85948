import typer

from app.base.cli import SiteOption, cli


@cli.command()
def recompute(domain: SiteOption) -> None:
    """Apply the site's thresholds to its stored views. If interrupted, run it again."""
    from rich.console import Console
    from rich.progress import Progress

    from app.accounts.command_site import open_site
    from app.pageviews import restating

    with open_site(domain) as (_, site):
        pass
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Recomputing", total=None)
        views = restating.recompute(
            site, lambda done, total: bar.update(task, completed=done, total=total)
        )
    typer.echo(f"Recomputed {views:,} views. Every stored trace follows the site's thresholds.")
