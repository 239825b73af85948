"""Whether each site's snippet works: by the beacons that arrive, or by a look at a page."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from app.accounts.sites import Site, host_name, list_sites
from app.accounts.snippet import snippet
from app.articles.destinations import FetchFailed
from app.articles.download import download
from app.articles.markup import parse_html
from app.base.database import Connection
from app.base.errors import BadInput
from app.collect.intake import recent_intake
from app.collect.refusals import Outcome
from app.operations.findings import Finding, Verdict

QUIET = timedelta(days=1)
# Anyone can send beacons under any name, so only the most frequent are worth a line.
HOSTS_SHOWN = 3


def check_beacons(conn: Connection) -> Iterator[Finding]:
    sites = list_sites(conn)
    if not sites:
        yield Finding(Verdict.WARNING, "snippet", "There is no site. Run `readgauge site add`.")
    for site in sites:
        yield from _site_beacons(conn, site)
    known = {host for site in sites for host in site.hosts}
    unknown = [
        row
        for row in recent_intake(conn, None)
        if row.outcome is Outcome.UNKNOWN_SITE and row.host not in known
    ]
    for row in unknown[:HOSTS_SHOWN]:
        text = f"{row.beacons:,} beacons named {row.host!r}. Add that site, or mend data-site."
        yield Finding(Verdict.WARNING, "snippet", text)


def _site_beacons(conn: Connection, site: Site) -> Iterator[Finding]:
    subject = f"snippet of {site.domain}"
    intake = recent_intake(conn, site)
    accepted = next((row for row in intake if row.outcome is Outcome.ACCEPTED), None)
    if accepted and accepted.last_at > datetime.now(UTC) - QUIET:
        yield Finding(Verdict.OK, subject, f"{accepted.beacons:,} beacons in the last week.")
    else:
        text = (
            f"No beacon in the last day. Put {snippet(site)} on its pages, and check one with "
            "`readgauge doctor --page URL`."
        )
        yield Finding(Verdict.WARNING, subject, text)
    strangers = [
        row
        for row in intake
        if row.outcome is Outcome.UNREGISTERED_HOST and row.host not in site.hosts
    ]
    for row in strangers[:HOSTS_SHOWN]:
        text = (
            f"{row.beacons:,} beacons from {row.host!r} were refused. If that host is yours, add "
            f"it with `readgauge site set {site.domain} --alias`."
        )
        yield Finding(Verdict.WARNING, subject, text)


def check_page(conn: Connection, url: str) -> Finding:
    try:
        _require_snippet(conn, url if "://" in url else f"https://{url}")
    except (BadInput, FetchFailed) as error:
        return Finding(Verdict.FAULT, f"snippet on {url}", str(error))
    return Finding(Verdict.OK, f"snippet on {url}", "Found.")


def _require_snippet(conn: Connection, url: str) -> None:
    host = host_name(url)
    site = next((site for site in list_sites(conn) if host in site.hosts), None)
    if site is None:
        raise BadInput(f"{host} is no site's host. Add it as a site, or as an alias.")
    html = download(site, url, wait_for_turn=lambda host: None).html
    names = parse_html(html).xpath("//script[contains(@src, '.js')]/@data-site")
    if not names:
        raise BadInput(f"Its HTML has none. Unless a tag manager adds it, add {snippet(site)}")
    if not any(host_name(name) in site.hosts for name in names):
        raise BadInput(f"Its data-site is {names[0]!r}. Write {site.domain}.")
