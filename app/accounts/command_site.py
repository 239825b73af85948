"""How a command gets at the site named by `--site`."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.accounts.sites import Site, get_site
from app.base.database import Connection, transaction
from app.base.startup import start


@contextmanager
def open_site(domain: str) -> Iterator[tuple[Connection, Site]]:
    start()
    with transaction() as conn:
        yield conn, get_site(conn, domain)
