"""Files that a command writes for its user."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from app.base.errors import BadInput


@contextmanager
def written_whole(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A failure leaves an earlier file as it was. The new one is no more open than that."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        with suppress(FileNotFoundError):
            mode &= target.stat().st_mode
        draft = target.with_name(f".readgauge-{secrets.token_hex(8)}")
        try:
            with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
