"""Text from outside, made fit to store."""

from typing import Annotated

from pydantic import AfterValidator


def storable(text: str) -> str:
    """PostgreSQL takes neither NUL nor a lone surrogate."""
    return text.replace("\0", "").encode(errors="replace").decode()


Text = Annotated[str, AfterValidator(storable)]
