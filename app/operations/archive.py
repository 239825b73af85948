"""The format of a backup: a zip file with a manifest, and each table in COPY's binary format."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

MANIFEST = "readgauge.json"
BLOCK_BYTES = 1 << 20

# These become part of statements, so a file may hold nothing else in their place.
Name = Annotated[str, Field(pattern=r'^(\w+|"\w+")$')]
Bounds = Annotated[str, Field(pattern=r"^FOR VALUES( \w+ \([\w ',:+.-]+\))+$|^DEFAULT$")]


class SavedTable(BaseModel):
    name: Name
    columns: list[Name]
    parent: Name | None
    bounds: Bounds | None

    @property
    def member(self) -> str:
        return f"tables/{self.name}"

    @property
    def with_columns(self) -> str:
        return f"{self.name} ({', '.join(self.columns)})"


class Manifest(BaseModel):
    format: Literal[1] = 1
    revision: str
    taken_at: datetime
    tables: list[SavedTable]
    sequences: dict[Name, int]
