from contextlib import suppress

from app.accounts.sites import site_by_id
from app.articles.fetch_queue import sites_with_due_fetches, wake_fetcher
from app.articles.merging import merge_articles
from app.base.database import transaction
from app.base.errors import Conflict, NotFound
from app.base.jobs import job


# A job that waited for its retry would hold back the site's others. The sweep takes that place.
@job("articles.fetch", retries=0)
def fetch(site_id: int, cause: int) -> None:
    from app.articles.fetcher import fetch_due

    fetch_due(site_id)


@job("articles.wake_fetcher")
def wake(site_id: int, after: int) -> None:
    with transaction() as conn:
        wake_fetcher(conn, site_id)


@job("articles.sweep_fetches", cron="* * * * *")
def sweep_fetches() -> None:
    with transaction() as conn:
        for site_id in sites_with_due_fetches(conn):
            wake_fetcher(conn, site_id)


@job("articles.merge")
def merge(site_id: int, kept: int, gone: int) -> None:
    with suppress(Conflict, NotFound), transaction() as conn:
        merge_articles(conn, site_by_id(conn, site_id), kept, gone)
