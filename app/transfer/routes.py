from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from starlette.requests import ClientDisconnect

from app.accounts.access import Db, Editor, SiteParameter, Who
from app.base.errors import BadInput, Forbidden
from app.transfer.importing import ImportOptions, ImportReport, run_import
from app.transfer.kinds import ImportKind, import_kind
from app.transfer.options import as_parameter

_FILE_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}

router = APIRouter(tags=["Imports"])


def _permitted_kind(kind: str, caller: Who, domain: SiteParameter = None) -> ImportKind[Any]:
    found = import_kind(kind)
    if not caller.grant(domain)[1].includes(found.role):
        raise Forbidden(f"Importing {found.name} needs the role {found.role}.")
    return found


Kind = Annotated[ImportKind[Any], Depends(_permitted_kind)]


async def _upload(request: Request, _permitted: Kind) -> AsyncIterator[Path]:
    """The body as a file. Nothing is read from a caller who may not import it."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise BadInput("Send the file itself as the body, as `curl --data-binary @FILE` does.")
    with NamedTemporaryFile(prefix="readgauge-import-") as file:
        try:
            async for chunk in request.stream():
                file.write(chunk)
        except ClientDisconnect:
            raise BadInput("The upload was cut short.") from None
        file.flush()
        yield Path(file.name)


@router.post("/imports/{kind}", summary="Import a file", openapi_extra={"requestBody": _FILE_BODY})
def upload(
    conn: Db,
    site: Editor,
    permitted: Kind,
    path: Annotated[Path, Depends(_upload)],
    options: Annotated[ImportOptions, Query()],
) -> ImportReport:
    """The body is the file. Editors may import `articles` and `labels`; admins also `history`,
    `readings` and `link-clicks`. If a row has a fault, nothing changes."""
    return run_import(conn, site, permitted, path, options, spell=as_parameter)
