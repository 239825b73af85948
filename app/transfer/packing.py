"""Unpacks gzip files, and limits how far any packed file may grow."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from app.base.errors import BadInput, TooLarge

MAX_GROWTH = 200
ALWAYS_ALLOWED_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 10_000_000_000
CHUNK_BYTES = 1 << 20


def check_growth(packed: int, unpacked: int, most: int = MAX_UNPACKED_BYTES) -> None:
    limit = min(max(MAX_GROWTH * packed, ALWAYS_ALLOWED_BYTES), most)
    if unpacked > limit:
        raise TooLarge(
            f"Nothing was imported. The file unpacks to more than {limit / 1e6:,.0f} MB, the limit "
            "for one of its size. Import it as plain CSV or JSON Lines."
        )


@contextmanager
def gunzipped(path: Path) -> Iterator[Path]:
    """The file itself, unless it is gzipped."""
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    if not is_packed:
        yield path
        return
    size = path.stat().st_size
    with gzip.open(path) as packed, NamedTemporaryFile(prefix="readgauge-import-") as plain:
        try:
            while chunk := packed.read(CHUNK_BYTES):
                check_growth(size, packed.tell())
                plain.write(chunk)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise BadInput("Nothing was imported. The gzip file is damaged or cut short.") from None
        plain.flush()
        yield Path(plain.name)
