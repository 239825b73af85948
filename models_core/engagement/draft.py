"""An article as the model takes it."""

import zlib
from typing import NamedTuple

IN_HEADLINE = "headline:"
"""Marks a word of the title in a vocabulary. No word of a text holds a colon."""


class Medium(NamedTuple):
    is_video: bool
    position: float
    """The share of the text that comes before it."""
    width: float
    """In pixels, like the height; 0 where the markup does not say."""
    height: float


class Draft(NamedTuple):
    title: str
    text: str
    media: tuple[Medium, ...] | None = None
    """None for plain text, which does not tell."""

    @property
    def checksum(self) -> int:
        """It changes with any edit."""
        return zlib.crc32(f"{self.title}\0{self.text}\0{self.media}".encode())
