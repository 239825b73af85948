"""From the latest beacon of each view to its article and, once it has ended, to its row."""

from collections.abc import Sequence

from app.accounts.sites import Site
from app.articles.identity import Page, find_urls, note_lists, resolve_pages
from app.articles.versions import SeenText, register_versions
from app.base.database import Connection
from app.collect.beacon import Beacon
from app.pageviews.changes import save_views
from app.pageviews.open_views import OpenView, close_views, mark_identified
from app.pageviews.sources import Source, arrival
from app.pageviews.targets import target_ids
from app.pageviews.views import Kind, View, lock_views
from models_core.reading import pack


def count(conn: Connection, site: Site, views: Sequence[OpenView]) -> None:
    stored = {row.id: row for row in lock_views(conn, site.id, (view.view for view in views))}
    news = [view for view in views if _is_news(view, stored.get(view.view))]
    on_articles = [view for view in news if view.beacon.kind != "page"]
    pages = [
        _page(view.beacon, is_new=not view.identified and view.view not in stored)
        for view in on_articles
    ]
    article_ids = resolve_pages(conn, site, pages) if pages else []
    note_lists(conn, site, (v.beacon.url for v in news if v.ended and v.beacon.kind == "page"))
    articles = dict(zip((view.view for view in on_articles), article_ids, strict=True))

    still_open = {view.view: articles.get(view.view) for view in news if not view.ended}
    if still_open:
        mark_identified(conn, site.id, still_open)
    close_views(conn, site.id, [view for view in views if view.view not in still_open])

    if ended := [view for view in news if view.ended]:
        rows = [_row(site, view, articles.get(view.view), stored.get(view.view)) for view in ended]
        pairs = [(row, view.beacon) for row, view in zip(rows, ended, strict=True)]
        _add_versions(conn, pairs, new={row.id for row in rows if row.id not in stored})
        _add_links(conn, site, pairs)
        save_views(conn, site, rows, [stored[row.id] for row in rows if row.id in stored])


def _is_news(view: OpenView, stored: View | None) -> bool:
    return stored is None or (view.seq > stored.seq and stored.trace is not None)


def _page(beacon: Beacon, *, is_new: bool) -> Page:
    return Page(beacon.url, beacon.canonical, beacon.id, beacon.title, beacon.kind, is_new)


def _row(site: Site, view: OpenView, article_id: int | None, stored: View | None) -> View:
    beacon, first = view.beacon, stored or view
    came = arrival(site, beacon.url, beacon.ref)
    return View(
        id=view.view,
        site_id=site.id,
        started_at=first.started_at,
        ended_at=view.seen_at,
        day=stored.day if stored else site.day_of(view.started_at),
        seq=view.seq,
        kind=Kind[beacon.kind.upper()],
        trace=trace_of(beacon),
        article_id=article_id,
        letters=sum(beacon.paragraphs[2::3]),
        paywall_declared=beacon.paywall,
        reader=first.reader,
        reader_id=None if first.reader is None else beacon.reader or None,
        device=first.device,
        country=first.country,
        source=came.source,
        referrer_host=came.referrer_host,
        campaign=came.campaign,
        segments=sorted(set(filter(None, beacon.segments))) or None,
        answers={str(question): value for question, value in beacon.answers.items()}
        if beacon.answers
        else None,
    )


def trace_of(beacon: Beacon) -> bytes:
    boxes = list(beacon.paragraphs)
    del boxes[2::3]
    return pack(
        stops=beacon.stops,
        gaps=beacon.gaps,
        paragraphs=boxes,
        hidden=beacon.hidden,
        media=beacon.media,
        header=beacon.header,
        body=beacon.body,
        comments=beacon.comments,
        interactions=beacon.interactions,
    )


def _add_versions(conn: Connection, pairs: Sequence[tuple[View, Beacon]], new: set[object]) -> None:
    rows, seen = [], []
    for row, beacon in pairs:
        if row.article_id is not None and beacon.hashes:
            rows.append(row)
            seen.append(
                SeenText(
                    row.article_id,
                    bytes.fromhex(beacon.hashes),
                    beacon.paragraphs[2::3],
                    beacon.translated,
                    beacon.paywall,
                    row.id in new,
                )
            )
    for row, version_id in zip(rows, register_versions(conn, seen), strict=True):
        row.version_id = version_id


def _add_links(conn: Connection, site: Site, pairs: Sequence[tuple[View, Beacon]]) -> None:
    """Where the reader came from within the site, and which links and teasers they met."""
    internal = [(row, beacon.ref) for row, beacon in pairs if row.source == Source.INTERNAL]
    referring = find_urls(conn, site, list({referrer for _, referrer in internal}))
    for row, referrer in internal:
        row.from_article_id = referring.get(referrer)

    linking = [(row, beacon) for row, beacon in pairs if beacon.clicks or beacon.teasers]
    targets = target_ids(
        conn,
        site,
        {
            (beacon.url, link)
            for _, beacon in linking
            for link in (*beacon.clicks, *(teaser[0] for teaser in beacon.teasers))
        },
    )
    for row, beacon in linking:
        clicked = {targets.get((beacon.url, link)) for link in beacon.clicks}
        row.clicks = sorted(filter(None, clicked)) or None
        row.teasers = [
            int(number)
            for link, *figures in beacon.teasers
            if (beacon.url, link) in targets
            for number in (targets[beacon.url, link], *figures)
        ] or None
