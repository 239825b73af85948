"""Passwords, and the one-time links that set them. There is no default password."""

import threading
import unicodedata
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from app.accounts.secret import digest, new_secret
from app.accounts.users import User, add_user, has_owner
from app.base.addresses import public_url
from app.base.database import Connection, Lock, lock
from app.base.errors import BadInput, NotFound

LINK_LIFETIME = timedelta(days=3)
MIN_PASSWORD_LENGTH = 10
MAX_PASSWORD_LENGTH = 1000

_hasher = PasswordHasher()
# Each hash takes 64 MB, so a burst of logins must queue.
_hashing = threading.Semaphore(2)


def password_link(
    conn: Connection, user: User | None, seen_as: str | None = None, *, only_site: int | None = None
) -> str:
    """A link that sets `user`'s password or, with no user, creates the installation's owner.

    With `only_site`, it stops working once the account opens more than that site.
    """
    secret = new_secret()
    conn.execute(
        "INSERT INTO password_links VALUES (%s, %s, %s, now() + %s)",
        [digest(secret), user and user.id, only_site, LINK_LIFETIME],
    )
    return f"{public_url(seen_as)}/login/{secret}"


def user_of_link(conn: Connection, secret: str) -> User | None:
    """Whose password a valid link sets; None if it creates the owner."""
    row = conn.execute(
        """SELECT id, email, is_owner FROM password_links LEFT JOIN users ON id = user_id
           WHERE digest = %s AND expires_at > now()
             AND (only_site IS NULL OR NOT is_owner AND NOT EXISTS (
                 SELECT FROM memberships WHERE user_id = users.id AND site_id <> only_site))""",
        [digest(secret)],
    ).fetchone()
    if row is None or (row.id is None and has_owner(conn)):
        raise NotFound(
            "This link has been used or has expired. Ask an admin for a new one, or run: "
            "readgauge user add EMAIL"
        )
    return User(*row) if row.id else None


def redeem_link(conn: Connection, secret: str, email: str, password: str) -> User:
    lock(conn, Lock.FIRST_USER)
    user = user_of_link(conn, secret) or add_user(conn, email, is_owner=True)
    conn.execute("DELETE FROM password_links WHERE digest = %s", [digest(secret)])
    set_password(conn, user, password)
    return user


def set_password(conn: Connection, user: User, password: str) -> None:
    """Also ends the user's sessions and voids their links."""
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise BadInput(
            f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH:,} characters."
        )
    with _hashing:
        hashed = _hasher.hash(_composed(password))
    conn.execute("UPDATE users SET password_hash = %s WHERE id = %s", [hashed, user.id])
    conn.execute("DELETE FROM sessions WHERE user_id = %s", [user.id])
    conn.execute("DELETE FROM password_links WHERE user_id = %s", [user.id])


def password_matches(password_hash: str | None, password: str) -> bool:
    """Takes as long without a hash, so that timing does not tell who has an account."""
    with _hashing:
        try:
            return _hasher.verify(password_hash or _hash_of_nothing_known(), _composed(password))
        except VerificationError:
            return False


def _composed(password: str) -> str:
    """Keyboards differ in whether an accent is a character of its own."""
    return unicodedata.normalize("NFC", password)


@cache
def _hash_of_nothing_known() -> str:
    return _hasher.hash(new_secret())
