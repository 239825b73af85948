"""Tokens, sessions and links are random secrets, of which only a digest is stored."""

import hashlib
import secrets


def new_secret() -> str:
    # Hex, so that no secret starts with a dash or breaks on a double click.
    return secrets.token_hex(24)


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
