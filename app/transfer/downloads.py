"""A table as the reply to a request."""

import re
from codecs import BOM_UTF8
from itertools import chain

from starlette.responses import StreamingResponse

from app.transfer.options import Format
from app.transfer.writing import Table, encode

MEDIA_TYPES = {
    Format.CSV: "text/csv; charset=utf-8",
    Format.JSONL: "application/x-ndjson",
    Format.PARQUET: "application/vnd.apache.parquet",
}


def download(table: Table, file_format: Format, name: str) -> StreamingResponse:
    """The rows are read after the request's transaction has ended, so they open their own."""
    # Without the mark, Excel reads a CSV file in the system's legacy encoding.
    start = [BOM_UTF8] if file_format is Format.CSV else []
    file_name = re.sub(r"[^A-Za-z0-9._-]+", "-", f"{name}.{file_format}")
    return StreamingResponse(
        chain(start, encode(table, file_format)),
        media_type=MEDIA_TYPES[file_format],
        headers={"Content-Disposition": f'attachment; filename="{file_name}"'},
    )
