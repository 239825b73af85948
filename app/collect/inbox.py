"""The inbox: beacons that are committed and wait for a worker."""

import struct
from collections.abc import Iterable

from app.base.database import Connection
from app.collect.beacon import Beacon
from app.collect.readers import Device

SHARDS = 8

COPY = """COPY inbox (received_at, view, site_id, seq, shard, device, ended, is_article, beacon,
                      reader, country) FROM STDIN (FORMAT binary)"""

# Rows are packed here rather than by the driver, whose call for each row would be the largest
# cost of a beacon. In COPY's binary format a row is its field count, then length and value of each.
_SIGNATURE = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"\xff\xff"
_FIXED_FIELDS = struct.Struct("!h iq i16s ii ii ih ih i? i? i")
_READER = struct.Struct("!iq")
_NULL = b"\xff\xff\xff\xff"
_POSTGRES_EPOCH = 946_684_800


def inbox_row(
    site_id: int,
    beacon: Beacon,
    body: bytes,
    received_at: float,
    reader: int | None,
    device: Device,
    country: str | None,
) -> bytes:
    """`body` is the JSON of `beacon`, `received_at` a Unix time, `country` two ASCII letters."""
    view = bytes.fromhex(beacon.view)
    fixed = _FIXED_FIELDS.pack(
        11,
        8, int((received_at - _POSTGRES_EPOCH) * 1e6),
        16, view,
        4, site_id,
        4, beacon.seq,
        2, view[15] % SHARDS,
        2, device,
        1, beacon.end,
        1, beacon.kind != "page",
        len(body),
    )  # fmt: skip
    return b"".join(
        (
            fixed,
            body,
            _NULL if reader is None else _READER.pack(8, reader),
            b"\0\0\0\2" + country.encode() if country else _NULL,
        )
    )


def copy_data(rows: Iterable[bytes]) -> bytes:
    return b"".join((_SIGNATURE, *rows, _TRAILER))


def deliver(conn: Connection, rows: Iterable[bytes]) -> None:
    """Put rows in the inbox without a collector, as simulated readers do."""
    with conn.cursor().copy(COPY) as copy:
        copy.write(copy_data(rows))
