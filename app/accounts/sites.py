"""Sites: their hosts, time zones and thresholds."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import chain
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

import ada_url
from pydantic import BaseModel, Field

from app.base.database import Connection, one
from app.base.errors import BadInput, Conflict, NotFound
from app.base.text import storable
from models_core.thresholds import Thresholds

# Prefixes under which sites serve the same pages.
MIRROR_PREFIXES = ("www.", "m.", "amp.")
MAX_ALIASES = 100


@dataclass(frozen=True)
class Site:
    id: int
    domain: str
    aliases: tuple[str, ...]
    timezone: str
    thresholds_id: int
    thresholds: Thresholds

    @cached_property
    def hosts(self) -> frozenset[str]:
        """Every host whose pages belong to the site."""
        return frozenset(chain(*map(mirrors, (self.domain, *self.aliases))))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def today(self) -> date:
        return self.day_of(datetime.now(UTC))


class SiteChange(BaseModel, extra="forbid"):
    """Whatever is left out stays as it is."""

    aliases: Annotated[list[str], Field(max_length=MAX_ALIASES)] | None = None
    timezone: str | None = None
    # Traces record only the gaps of over five seconds between inputs.
    idle_seconds: Annotated[float, Field(ge=5, le=3600)] | None = None
    read_seconds: Annotated[float, Field(ge=0, le=600)] | None = None
    bounce_seconds: Annotated[float, Field(ge=0, le=600)] | None = None
    shallow_share: Annotated[float, Field(ge=0, le=1)] | None = None


def mirrors(host: str) -> list[str]:
    """The host, with and without each mirror's prefix."""
    return [prefix + host.removeprefix("www.") for prefix in ("", *MIRROR_PREFIXES)]


def host_name(typed: str) -> str:
    """The host in a domain or URL as people type it: lower case, in ASCII, without a port."""
    text = storable(typed).strip()
    try:
        host = ada_url.URL(text if "://" in text else f"http://{text}").hostname.rstrip(".")
    except ValueError:
        host = ""
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*|\[[0-9a-f:]+\]", host) or len(host) > 253:
        raise BadInput(f"{text[:100]!r} is no domain name. Write it like news.example.")
    return host


def add_site(
    conn: Connection, domain: str, aliases: Iterable[str] = (), timezone: str = "UTC"
) -> Site:
    domain = host_name(domain)
    if existing := _named(conn, domain):
        raise Conflict(f"The site {existing.domain} exists already.")
    conn.execute(
        "INSERT INTO sites (domain, aliases, timezone, thresholds_id) VALUES (%s, %s, %s, %s)",
        [domain, _host_names(aliases), _zone_name(timezone), _thresholds_id(conn, Thresholds())],
    )
    return get_site(conn, domain)


def change_site(conn: Connection, site: Site, change: SiteChange) -> Site:
    """New thresholds apply to new views; `recompute` applies them to stored ones."""
    limits = change.model_dump(exclude_none=True, exclude={"aliases", "timezone"})
    conn.execute(
        "UPDATE sites SET aliases = %s, timezone = %s, thresholds_id = %s WHERE id = %s",
        [
            _host_names(site.aliases if change.aliases is None else change.aliases),
            _zone_name(change.timezone or site.timezone),
            _thresholds_id(conn, Thresholds(**asdict(site.thresholds) | limits)),
            site.id,
        ],
    )
    return get_site(conn, site.domain)


def edited_aliases(site: Site, added: Iterable[str], dropped: Iterable[str]) -> list[str]:
    gone = set(_host_names(dropped))
    if unknown := gone.difference(site.aliases):
        raise NotFound(f"{min(unknown)} is no alias of {site.domain}.")
    return [host for host in _host_names([*site.aliases, *added]) if host not in gone]


def get_site(conn: Connection, domain: str) -> Site:
    if site := _named(conn, host_name(domain)):
        return site
    raise NotFound(f"There is no site {domain}. Add it with: readgauge site add {domain}")


def site_by_id(conn: Connection, site_id: int) -> Site:
    if found := _select(conn, "sites.id = %s", site_id):
        return found[0]
    raise NotFound("The site has been deleted.")


def list_sites(conn: Connection) -> list[Site]:
    return _select(conn, "true")


def thresholds_by_id(conn: Connection, thresholds_id: int) -> Thresholds:
    return _thresholds(one(conn, "SELECT * FROM thresholds WHERE id = %s", [thresholds_id]))


def _named(conn: Connection, host: str) -> Site | None:
    stem = host.removeprefix("www.")
    return next(iter(_select(conn, "domain = ANY(%s)", [stem, f"www.{stem}"])), None)


def _select(conn: Connection, condition: str, *values: object) -> list[Site]:
    rows = conn.execute(
        f"""SELECT sites.*, idle_seconds, read_seconds, bounce_seconds, shallow_share
            FROM sites JOIN thresholds ON thresholds.id = thresholds_id
            WHERE {condition} ORDER BY sites.id""",
        values,
    )
    return [
        Site(r.id, r.domain, tuple(r.aliases), r.timezone, r.thresholds_id, _thresholds(r))
        for r in rows
    ]


def _thresholds(row: Any) -> Thresholds:
    return Thresholds(row.idle_seconds, row.read_seconds, row.bounce_seconds, row.shallow_share)


def _thresholds_id(conn: Connection, thresholds: Thresholds) -> int:
    return one(
        conn,
        """INSERT INTO thresholds (idle_seconds, read_seconds, bounce_seconds, shallow_share)
           VALUES (%(idle_seconds)s, %(read_seconds)s, %(bounce_seconds)s, %(shallow_share)s)
           ON CONFLICT (idle_seconds, read_seconds, bounce_seconds, shallow_share)
           DO UPDATE SET idle_seconds = excluded.idle_seconds RETURNING id""",
        asdict(thresholds),
    ).id


def _host_names(typed: Iterable[str]) -> list[str]:
    hosts = sorted({host_name(host) for host in typed})
    if len(hosts) > MAX_ALIASES:
        raise BadInput(f"A site may have {MAX_ALIASES} aliases at most.")
    return hosts


def _zone_name(typed: str) -> str:
    # Two of the system's files name no place: `localtime` would differ from host to host.
    names = {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}
    if name := names.get(typed.strip().lower().replace(" ", "_")):
        return name
    raise BadInput(f"{typed[:100]!r} is no time zone. Write it like Europe/Paris.")
