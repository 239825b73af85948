"""Settings, read from the environment. The descriptions become the reference page."""

from functools import cache
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.base.errors import BadInput

Item = TypeVar("Item")


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


CommaSeparated = Annotated[list[Item], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="READGAUGE_", env_ignore_empty=True)

    database_url: str | None = Field(
        default=None,
        validation_alias="DATABASE_URL",
        description="An outside PostgreSQL. Without it, a private one runs in the data folder.",
    )
    data_dir: Path | None = Field(
        default=None,
        description="Holds the private PostgreSQL and caches. By default "
        "`~/.local/share/readgauge`, or `/var/lib/readgauge` for root.",
    )
    public_url: str | None = Field(
        default=None,
        pattern=r"^https?://[^/\s]+(/\S*)?$",
        description="The address at which people reach Readgauge, such as "
        "`https://news.example/stats`. Printed links and the snippet use it.",
    )
    collect_rate_limit: int = Field(
        default=30_000,
        ge=0,
        description="Beacons a minute per address and process; 0 for no limit.",
    )
    trusted_proxies: CommaSeparated[IPv4Network | IPv6Network] = Field(
        default=[],
        description="The proxies whose forwarded headers count, such as `127.0.0.1,10.0.0.0/8`.",
    )
    country_header: str | None = Field(
        default=None,
        description="A header in which a trusted proxy names the reader's country, such as "
        "`CF-IPCountry`. Without it, the country is that of the address's registration.",
    )
    fetch_articles: bool = Field(
        default=True,
        description="`false` stops all fetching, for sites that send their texts themselves.",
    )
    fetch_private: CommaSeparated[str] = Field(
        default=[],
        description="Hosts whose articles may be fetched from private addresses, or from ports "
        "other than 80 and 443.",
    )
    dask_scheduler: str | None = Field(
        default=None, description="The address of a Dask scheduler for training and recomputing."
    )
    metrics_token: str | None = Field(
        default=None,
        min_length=16,
        description="A bearer token that reads `/metrics` for all sites, and nothing else.",
    )
    log_format: Literal["text", "json"] = Field(default="text", description="`text` or `json`.")


def variable_of(field: str) -> str:
    return str(Settings.model_fields[field].validation_alias or f"READGAUGE_{field.upper()}")


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        field = str(fault["loc"][0])
        meaning = Settings.model_fields[field].description
        raise BadInput(f"{variable_of(field)}: {fault['msg']}. {meaning}") from None
