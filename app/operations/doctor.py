"""Checks an installation without changing it."""

import shutil
from collections.abc import Iterator, Sequence

import httpx
import psycopg

from app.accounts.sites import list_sites
from app.base.database import Connection, connect, one
from app.base.errors import Conflict, UserError
from app.base.folders import data_dir
from app.base.job_recovery import running_workers
from app.base.schema import check_known, current_revision, known_revisions
from app.base.settings import settings
from app.collect.intake import recent_intake
from app.collect.refusals import Outcome
from app.operations.findings import Finding, Verdict
from app.operations.snippet_checks import check_beacons, check_page
from app.pageviews.backlog import backlog

MAX_LAG_SECONDS = 30
LOW_DISK_BYTES = 5e9
FULL_DISK_BYTES = 2e8
HARMFUL_SETTINGS = (
    ("fsync", "off", "A power cut can destroy the database"),
    ("synchronous_commit", "off", "A crash can lose acknowledged beacons"),
    ("autovacuum", "off", "Tables will swell"),
    ("transaction_read_only", "on", "Nothing can be stored"),
)


def examine(pages: Sequence[str] = ()) -> Iterator[Finding]:
    yield _disk()
    try:
        with connect(autocommit=True) as conn:
            yield from _database(conn)
            yield _migrations(conn)
            if current_revision(conn) == known_revisions()[-1]:
                yield from _work(conn)
                yield from _proxy(conn)
                yield from check_beacons(conn)
                yield from (check_page(conn, url) for url in pages)
    except psycopg.OperationalError as error:
        advice = "Check DATABASE_URL, and that the server runs."
        yield Finding(Verdict.FAULT, "database", f"{' '.join(str(error).split())} {advice}")
    except UserError as error:
        yield Finding(Verdict.FAULT, "database", str(error))


def _disk() -> Finding:
    folder = data_dir()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    text = f"{free / 1e9:,.1f} GB free for {folder}."
    if free >= LOW_DISK_BYTES:
        return Finding(Verdict.OK, "disk", text)
    verdict = Verdict.FAULT if free < FULL_DISK_BYTES else Verdict.WARNING
    return Finding(verdict, "disk", f"{text} Make room, or set `readgauge site retention`.")


def _database(conn: Connection) -> Iterator[Finding]:
    server = one(
        conn,
        """SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
                  pg_size_pretty(pg_database_size(current_database())) AS size""",
    )
    kind = "An outside" if settings().database_url else "The private"
    yield Finding(Verdict.OK, "database", f"{kind} PostgreSQL {server.version}, {server.size}.")
    for name, bad_value, harm in HARMFUL_SETTINGS:
        if one(conn, "SELECT current_setting(%s) AS value", [name]).value == bad_value:
            text = f"{harm}, because {name} is {bad_value}. Change that in PostgreSQL."
            yield Finding(Verdict.FAULT, "database", text)


def _migrations(conn: Connection) -> Finding:
    revision = current_revision(conn)
    if revision == known_revisions()[-1]:
        return Finding(Verdict.OK, "migrations", f"Schema {revision} is the newest.")
    if revision is None:
        text = "The database is empty. `readgauge serve` sets it up."
        return Finding(Verdict.WARNING, "migrations", text)
    try:
        check_known(revision)
    except Conflict as error:
        return Finding(Verdict.FAULT, "migrations", str(error))
    text = f"Schema {revision} is behind. Take a backup; `readgauge serve` then upgrades it."
    return Finding(Verdict.WARNING, "migrations", text)


def _work(conn: Connection) -> Iterator[Finding]:
    if workers := running_workers(conn):
        yield Finding(Verdict.OK, "workers", f"{workers} running.")
    else:
        text = "None is running. Start `readgauge serve` or `readgauge worker`."
        yield Finding(Verdict.WARNING, "workers", text)

    waiting = backlog(conn)
    text = f"{waiting.lag_seconds:,.1f} s, with {waiting.beacons:,} beacons waiting."
    if waiting.lag_seconds <= MAX_LAG_SECONDS:
        yield Finding(Verdict.OK, "lag", text)
    else:
        advice = "Read the workers' log, or start one more `readgauge worker`."
        yield Finding(Verdict.FAULT, "lag", f"{text} {advice}")
    if waiting.set_aside:
        text = f"{waiting.set_aside:,} were set aside. The workers' log says why; please report it."
        yield Finding(Verdict.WARNING, "beacons", text)

    for failed in conn.execute(
        """SELECT task_name, count(*) FROM procrastinate_jobs WHERE status = 'failed'
           GROUP BY task_name ORDER BY task_name"""
    ):
        text = f"{failed.count} of {failed.task_name} failed lately. The workers' log says why."
        yield Finding(Verdict.WARNING, "jobs", text)


def _proxy(conn: Connection) -> Iterator[Finding]:
    faults = {
        row.last_detail + " Add its address there."
        for site in list_sites(conn)
        for row in recent_intake(conn, site, days=1)
        if row.outcome is Outcome.UNTRUSTED_PROXY
    }
    if any(network.prefixlen == 0 for network in settings().trusted_proxies):
        faults.add("READGAUGE_TRUSTED_PROXIES trusts everyone. List only your own proxies.")
    if settings().country_header and not settings().trusted_proxies:
        faults.add("READGAUGE_COUNTRY_HEADER counts only with READGAUGE_TRUSTED_PROXIES. Set both.")
    if url := settings().public_url:
        faults.update(_public_url_faults(url.rstrip("/")))
    yield from (Finding(Verdict.WARNING, "proxy", text) for text in sorted(faults))
    if not faults:
        trusted = ", ".join(map(str, settings().trusted_proxies)) or "none"
        yield Finding(Verdict.OK, "proxy", f"Trusted: {trusted}. Public URL: {url or 'not set'}.")


def _public_url_faults(url: str) -> Iterator[str]:
    try:
        httpx.get(f"{url}/rg.js", timeout=5).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error).partition("\n")[0]
        yield f"{url}/rg.js does not load ({cause}). Check READGAUGE_PUBLIC_URL and the proxy."
