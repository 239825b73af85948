from pathlib import Path
from typing import Annotated

import typer

from app.base.cli import cli
from app.server.commands import PortOption


@cli.command()
def demo(
    port: PortOption = 8000,
    articles: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own articles, as for `import articles`."),
    ] = None,
) -> None:
    """Show a small news site and its dashboard, with simulated readers. Keeps nothing."""
    from app.demo.running import run_demo

    run_demo(port, articles)
