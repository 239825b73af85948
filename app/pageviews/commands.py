import typer

from app.base.cli import SiteOption, cli


@cli.command()
def recompute(domain: SiteOption) -> None:
    """Apply the site's thresholds to its stored views. If interrupted, run it again."""
    from app.accounts.command_site import open_site
    from app.base.progress import progress_bar
    from app.pageviews import restating

    with open_site(domain) as (_, site):
        pass
    with progress_bar("Recomputing") as progress:
        views = restating.recompute(site, progress)
    typer.echo(f"Recomputed {views:,} views. Every stored trace follows the site's thresholds.")
