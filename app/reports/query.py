"""The one query object: which views a report is about."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from enum import IntEnum
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from app.base.errors import BadInput
from app.base.text import storable
from app.collect.readers import Device
from app.pageviews.sources import Source
from app.pageviews.views import Kind

MAX_VALUES = 100


def _day(value: Any) -> Any:
    # pydantic alone would take a bare number for a Unix time.
    try:
        return date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("write a date like 2026-03-31") from None


def _listed(values: Any) -> Any:
    return [values] if isinstance(values, str) else [value for value in values if value != ""]


def names_of(codes: type[IntEnum]) -> list[str]:
    return [code.name.lower() for code in codes]


def _one_of(codes: type[IntEnum]) -> tuple[AfterValidator, WithJsonSchema]:
    def check(name: str) -> str:
        if name.lower() not in names_of(codes):
            raise ValueError(f"choose from {', '.join(names_of(codes))}")
        return name.lower()

    return AfterValidator(check), WithJsonSchema({"type": "string", "enum": names_of(codes)})


def _filter(description: str) -> Any:
    return Field(default=[], max_length=MAX_VALUES, description=description)


Day = Annotated[date, BeforeValidator(_day)]
Name = Annotated[str, Field(max_length=2000), AfterValidator(storable)]
Host = Annotated[Name, AfterValidator(lambda host: host.lower().removeprefix("www."))]
Country = Annotated[str, Field(pattern="^[A-Za-z]{2}$"), AfterValidator(str.upper)]
AS_LIST = BeforeValidator(_listed)


class Query(BaseModel):
    """Filters combine with AND; the values of one filter with OR."""

    model_config = ConfigDict(extra="forbid", validate_by_name=True)

    first: Day | None = Field(
        default=None, alias="from", description="In the site's zone, inclusive."
    )
    last: Day | None = Field(default=None, alias="to", description="Inclusive.")
    device: Annotated[list[Annotated[str, *_one_of(Device)]], AS_LIST] = _filter("Class of device.")
    source: Annotated[list[Annotated[str, *_one_of(Source)]], AS_LIST] = _filter(
        "Referrer's class."
    )
    referrer: Annotated[list[Host], AS_LIST] = _filter("Referrer's host.")
    campaign: Annotated[list[Name], AS_LIST] = _filter("Campaign.")
    country: Annotated[list[Country], AS_LIST] = _filter("Two letters.")
    segment: Annotated[list[Name], AS_LIST] = _filter("One of the site's own segments.")
    kind: Annotated[list[Annotated[str, *_one_of(Kind)]], AS_LIST] = _filter("Kind of page.")
    article: Annotated[list[Name], AS_LIST] = _filter("An article's id.")
    author: Annotated[list[Name], AS_LIST] = _filter("Author.")
    section: Annotated[list[Name], AS_LIST] = _filter("Section.")
    tag: Annotated[list[Name], AS_LIST] = _filter("Tag.")
    published_from: Day | None = Field(
        default=None, description="Articles published on or after this."
    )
    published_to: Day | None = Field(
        default=None, description="Articles published on or before this."
    )
    first_24_hours: bool = Field(default=False, description="Only each article's first 24 hours.")
    include_paywalled: bool = Field(
        default=False, description="Count paywalled views in the rates."
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        """A form sends its empty fields, and `site` is for the access check."""
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if value != "" and name != "site"}

    @model_validator(mode="after")
    def _periods_run_forwards(self) -> Self:
        for name, first, last in (
            ("from", self.first, self.last),
            ("published_from", self.published_from, self.published_to),
        ):
            if first and last and first > last:
                raise BadInput(f"{name}: {first} is after {name.replace('from', 'to')}, {last}.")
        return self

    @classmethod
    def parse(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """From names and values as a URL has them. A fault is a BadInput that names its place."""
        values: dict[str, list[str]] = defaultdict(list)
        for name, value in pairs:
            values[name].append(value)
        try:
            return cls.model_validate({n: v if len(v) > 1 else v[0] for n, v in values.items()})
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            raise BadInput(f"{fault['loc'][0]}: {cause}") from None

    @property
    def has_filters(self) -> bool:
        """Beyond dates and paywalls, which an article's own sums can answer."""
        others = Query.model_fields.keys() - {"first", "last", "include_paywalled"}
        return any(getattr(self, name) for name in others)

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def of_audience(self) -> Self:
        """Without the filters that choose articles."""
        return self.changed(
            article=[],
            author=[],
            section=[],
            tag=[],
            published_from=None,
            published_to=None,
            first_24_hours=False,
        )

    def period_before(self, today: date) -> Self:
        """As many days again, ending the day before `from`."""
        if self.first is None:
            raise BadInput("compare: give `from`, since nothing comes before all time.")
        days = max((self.last or today) - self.first, timedelta(0)) + timedelta(1)
        if self.first - date.min < days:
            raise BadInput(f"from: the calendar has no room for a period before {self.first}.")
        return self.changed(first=self.first - days, last=self.first - timedelta(1))


class ComparedQuery(Query):
    compare: bool = Field(default=False, description="Add the figures of the period before.")
