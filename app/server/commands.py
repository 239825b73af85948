from typing import Annotated

import typer

from app.base.cli import cli
from app.base.errors import Unavailable

PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


@cli.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: PortOption = 8000,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Leave counting and jobs to `readgauge worker`.")
    ] = False,
    workers: Annotated[
        int, typer.Option(min=1, max=64, help="The number of processes that answer requests.")
    ] = 1,
) -> None:
    """Run the collector, the API, the dashboard and a worker. Migrates first."""
    from app.server import serving

    serving.serve(serving.listen(host, port), with_worker=not no_worker, processes=workers)


@cli.command()
def worker(
    check: Annotated[
        bool, typer.Option("--check", help="Only ask whether a worker is running; fail if none is.")
    ] = False,
) -> None:
    """Turn beacons into views, and run background jobs. Any number may run."""
    if check:
        from app.base.database import connect
        from app.base.job_recovery import running_workers
        from app.base.schema import current_revision

        with connect() as conn:
            if not (current_revision(conn) and running_workers(conn)):
                raise Unavailable("No worker is running.")
    else:
        from app.server.working import work

        work()
