"""What a CMS, an import file or a fetched page says about an article."""

import re
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from app.articles import urls
from app.base.text import storable
from app.transfer import cells

MAX_BODY_LENGTH = 2_000_000
MAX_ID_LENGTH = 300
MAX_LINE_LENGTH = 2000
MAX_NAMES = 200


def one_line(text: str) -> str:
    return " ".join(storable(text).split())


def _lines(names: list[str]) -> list[str]:
    if any(len(name) > MAX_LINE_LENGTH for name in names):
        raise ValueError(f"has a name of over {MAX_LINE_LENGTH:,} characters")
    return list(dict.fromkeys(map(one_line, names)))


def _web_address(url: str) -> str:
    url = storable(url).strip()
    if re.match(r"[\w-]+(\.[\w-]+)+/", url):  # Analytics tools export URLs without a scheme.
        url = f"https://{url}"
    is_path = url.startswith("/") and urls.absolute(url, "https://news.example")
    if url and not (is_path or urls.parse(url)):
        raise ValueError("write it like https://news.example/story or /story")
    return url


def _plausible(moment: datetime) -> datetime:
    if not 1500 <= moment.year <= 2200:
        raise ValueError("the year must be between 1500 and 2200")
    return moment


Line = Annotated[str, Field(max_length=MAX_LINE_LENGTH), AfterValidator(one_line)]
Names = Annotated[cells.Names, Field(max_length=MAX_NAMES), AfterValidator(_lines)]
Body = Annotated[str, Field(max_length=MAX_BODY_LENGTH), AfterValidator(storable)]


class Metadata(BaseModel):
    url: Annotated[str, Field(max_length=4000), AfterValidator(_web_address)] | None = None
    title: Line | None = None
    authors: Names | None = None
    section: Line | None = None
    tags: Names | None = None
    published: Annotated[datetime, AfterValidator(_plausible)] | None = Field(
        default=None, description="Without an offset, it is in the site's time zone."
    )
    language: Line | None = None


class Content(Metadata):
    """What is left out or null stays. An empty `title`, `section` or `language` clears it."""

    text: Body | None = Field(default=None, description="A paragraph on each line.")
    html: Body | None = Field(default=None, description="The body alone. It wins over `text`.")


class ArticleRecord(Content):
    id: Annotated[str, Field(max_length=MAX_ID_LENGTH), AfterValidator(one_line)] | None = None

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if not (self.id or self.url):
            raise ValueError("an article needs an id or a url")
        return self
