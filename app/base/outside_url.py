"""Reads DATABASE_URL, which people paste from other services' settings."""

import re

import psycopg
from psycopg.conninfo import conninfo_to_dict

from app.base.errors import BadInput

# libpq's own messages would quote the password.
MALFORMED = (
    "DATABASE_URL is no PostgreSQL URL. Write it like postgresql://user:password@host/database, "
    "without quotes, and with special characters %-encoded."
)


def libpq_url(url: str) -> str:
    url = re.sub(r"^(jdbc:)?postgres(ql)?(\+\w+)?:", "postgresql:", url.strip())
    url = re.sub(r"(?<=[?&])ssl=(?!true)", "sslmode=", url)  # As asyncpg has it.
    try:
        parts = conninfo_to_dict(url)
    except psycopg.ProgrammingError as error:
        if unknown := re.match(r'invalid URI query parameter: "(\w+)"', str(error)):
            raise BadInput(
                f"PostgreSQL knows no parameter {unknown[1]!r}. Take it out of DATABASE_URL."
            ) from None
        raise BadInput(MALFORMED) from None
    # A bare / or @ in the password puts part of it in the port or the host.
    if re.search(r"[^\d,]", str(parts.get("port", ""))) or re.match(
        r"[^/]+@", str(parts.get("host", ""))
    ):
        raise BadInput(MALFORMED)
    return url
