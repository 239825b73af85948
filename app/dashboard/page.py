"""What every page knows: who is looking, at which site, and at which slice of its views."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from app.accounts.access import Caller, Db, SiteParameter, Who
from app.accounts.roles import Role
from app.accounts.sites import Site
from app.base.addresses import own_path
from app.base.database import Connection
from app.base.errors import BadInput, Forbidden
from app.base.text import storable
from app.collect.readers import Device
from app.dashboard.rendering import address, render
from app.pageviews.sources import Source
from app.pageviews.views import Kind
from app.reports.query import ComparedQuery, Query, names_of

Asked = TypeVar("Asked", bound=Query)

PERIODS = {"1": "Today", "7": "7 days", "30": "30 days", "90": "90 days", "365": "Year"}
PERIODS["all"] = "All time"
DATES = ("days", "from", "to")
FILTER_NAMES = tuple(name for name in Query.model_fields if name not in ("first", "last"))
# What a link to another page carries along.
SLICE = (*DATES, "compare", *FILTER_NAMES)
CHOICES = {"device": names_of(Device), "source": names_of(Source), "kind": names_of(Kind)}


@dataclass
class Page:
    request: Request
    conn: Connection
    caller: Caller
    site: Site
    role: Role
    usual_days: str = "30"
    """The period when the URL names none."""

    periods = PERIODS
    choices = CHOICES

    @cached_property
    def parameters(self) -> dict[str, list[str]]:
        given: dict[str, list[str]] = {}
        for name, value in self.request.query_params.multi_items():
            if value:
                given.setdefault(name, []).append(storable(value))
        return given

    def get(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, [default])[0]

    def choice(self, name: str, *choices: str) -> str:
        """The first choice is the default."""
        if (chosen := self.get(name, choices[0])) not in choices:
            raise BadInput(f"{name}: choose from {', '.join(choices)}.")
        return chosen

    def may(self, role: str) -> bool:
        return self.role.includes(Role(role))

    def require(self, role: Role) -> None:
        if not self.may(role):
            raise Forbidden(f"This page is for the role {role}; yours is {self.role}.")

    @property
    def days(self) -> str | None:
        """The chosen one of `PERIODS`; None for dates of the user's own."""
        if self.get("from") or self.get("to"):
            return None
        return self.choice("days", *dict.fromkeys([self.usual_days, *PERIODS]))

    @property
    def dates(self) -> dict[str, str]:
        if self.days is None:
            return {name: self.get(name) for name in ("from", "to") if self.get(name)}
        if self.days == "all":
            return {}
        today = self.site.today()
        return {"from": str(today - timedelta(int(self.days) - 1)), "to": str(today)}

    @property
    def filters(self) -> dict[str, list[str]]:
        return {name: self.parameters[name] for name in FILTER_NAMES if name in self.parameters}

    def query(self, model: type[Asked], *own: str, **fixed: Any) -> Asked:
        """The slice in the URL as a report's query, with the URL's parameters named in `own`."""
        names = [*FILTER_NAMES, *own]
        if issubclass(model, ComparedQuery) and "from" in self.dates:
            names.append("compare")
        given = {name: self.parameters.get(name, []) for name in names}
        given |= {name: [str(value)] for name, value in (self.dates | fixed).items()}
        return model.parse((name, value) for name, values in given.items() for value in values)

    def api(self, path: str, **parameters: Any) -> str:
        return address(self.request, path, {"site": self.site.domain} | parameters)

    def link(self, path: str, **changes: Any) -> str:
        """To another page, with the same slice."""
        kept = {name: self.parameters[name] for name in SLICE if name in self.parameters}
        return self.api(f"/ui{path}", **kept | changes)

    def here(self, **changes: Any) -> str:
        """To this page, from the top of its list."""
        parameters = {"site": self.site.domain, **self.parameters, "cursor": None, **changes}
        return address(self.request, self.path, parameters)

    @property
    def path(self) -> str:
        return own_path(self.request.scope)

    def show(self, template: str, **values: Any) -> HTMLResponse:
        return render(self.request, template, page=self, **values)


async def _page(request: Request, conn: Db, caller: Who, domain: SiteParameter = None) -> Page:
    return Page(request, conn, caller, *caller.grant(domain))


ThisPage = Annotated[Page, Depends(_page)]
