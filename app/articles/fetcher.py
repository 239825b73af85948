"""Fetches the articles that are due and stores what their pages say."""

import time

from app.accounts.sites import Site, site_by_id
from app.articles import fetch_queue, urls
from app.articles.claims import confirm_names
from app.articles.destinations import FetchFailed, TryLater
from app.articles.download import download
from app.articles.extraction import FetchedPage, read_page, vetted
from app.articles.records import MAX_ID_LENGTH
from app.articles.store import write_metadata
from app.articles.texts import lock_texts, take_page
from app.base.database import Connection, transaction
from app.base.errors import BadInput

# Then the job queues itself anew, so that it holds up neither other jobs nor a shutdown.
STINT_SECONDS = 5


def fetch_due(site_id: int) -> None:
    deadline = time.monotonic() + STINT_SECONDS
    while time.monotonic() < deadline:
        with transaction() as conn:
            if (attempt := fetch_queue.take_due(conn, site_id)) is None:
                break
            site = site_by_id(conn, site_id)
        _fetch(site, attempt)
    with transaction() as conn:
        fetch_queue.plan_next(conn, site_id)


def _fetch(site: Site, attempt: fetch_queue.Attempt) -> None:
    try:
        url, html = download(site, attempt.url, _wait_for_turn)
        page = read_page(html, url)
        with transaction() as conn:
            _store(conn, site, attempt, url, page)
            fetch_queue.record_success(conn, attempt)
    except (FetchFailed, BadInput) as failure:
        pause = failure.seconds if isinstance(failure, TryLater) else None
        with transaction() as conn:
            fetch_queue.record_failure(conn, attempt, str(failure), retry_after=pause)


def _wait_for_turn(host: str) -> None:
    with transaction() as conn:
        seconds = fetch_queue.take_turn(conn, host)
    time.sleep(seconds)


def _store(
    conn: Connection, site: Site, attempt: fetch_queue.Attempt, url: str, fetched: FetchedPage
) -> None:
    key = attempt.key
    article = conn.execute(
        "SELECT * FROM articles WHERE id = %s AND merged_into IS NULL FOR NO KEY UPDATE", [key]
    ).fetchone()
    address = urls.parse(url)
    if article is None or address is None:
        return
    state = lock_texts(conn, [key])[key]
    page = vetted(
        fetched,
        article.title,
        [version.hashes for version in state.versions if not version.is_translated],
        has_moved=urls.url_alias(site, address) != urls.alias_of(site, attempt.url),
    )
    if page is None:
        raise FetchFailed("The site sent another page, such as a consent wall or an error page.")

    write_metadata(conn, site, [(key, page.description.metadata)], "page")
    names = {}
    own_id = page.description.own_id
    if own_id and not article.has_own_id and len(own_id) <= MAX_ID_LENGTH:
        names["public_id"] = own_id
    canonical = urls.usable_canonical(site, address, page.description.canonical)
    if canonical and not urls.may_be_section_of(canonical, address):
        address = canonical
    if address.url != article.url and "url" not in article.cms_fields:
        names["url"] = address.url
    confirm_names(conn, site, {key: names})
    take_page(conn, state, page.text)
