"""Logging in and out."""

from datetime import timedelta

from app.accounts.passwords import password_matches
from app.accounts.secret import digest, new_secret
from app.accounts.users import User, email_address
from app.base.database import Connection, one, transaction
from app.base.errors import NotSignedIn, TooManyRequests
from app.base.proxies import subscriber_of

SESSION_COOKIE = "readgauge_session"
SESSION_LIFETIME = timedelta(days=30)

ATTEMPT_MINUTES = 15
# A stranger's guesses from one address must not lock the account's owner out elsewhere.
ATTEMPTS_PER_ACCOUNT_AND_ADDRESS = 10
ATTEMPTS_PER_ADDRESS = 50
ATTEMPTS_PER_ACCOUNT = 100


def check_login(email: str, password: str, address: str) -> User:
    """Uses transactions of its own: a failed attempt must count though its request fails."""
    email = email_address(email)
    # Three bytes of a digest are shared by hundreds of addresses, so none is stored.
    origin = digest(subscriber_of(address))[:3]
    limits = {
        origin: ATTEMPTS_PER_ADDRESS,
        digest(email): ATTEMPTS_PER_ACCOUNT,
        origin + digest(email): ATTEMPTS_PER_ACCOUNT_AND_ADDRESS,
    }
    with transaction() as conn:
        if any(_count_attempt(conn, bucket) > limit for bucket, limit in limits.items()):
            raise TooManyRequests(f"Too many attempts. Try again in {ATTEMPT_MINUTES} minutes.")
        row = conn.execute("SELECT * FROM users WHERE email = %s", [email]).fetchone()
    if not password_matches(row and row.password_hash, password) or row is None:
        raise NotSignedIn("The email address or the password is wrong.")
    with transaction() as conn:
        for bucket in limits:
            query = "UPDATE login_attempts SET attempts = attempts - 1 WHERE bucket = %s"
            conn.execute(query, [bucket])
    return User(row.id, row.email, row.is_owner)


def _count_attempt(conn: Connection, bucket: bytes) -> int:
    conn.execute("DELETE FROM login_attempts WHERE bucket = %s AND expires_at < now()", [bucket])
    return one(
        conn,
        """INSERT INTO login_attempts VALUES (%s, 1, now() + %s)
           ON CONFLICT (bucket) DO UPDATE SET attempts = login_attempts.attempts + 1
           RETURNING attempts""",
        [bucket, timedelta(minutes=ATTEMPT_MINUTES)],
    ).attempts


def start_session(conn: Connection, user: User) -> str:
    secret = new_secret()
    conn.execute(
        "INSERT INTO sessions (digest, user_id, expires_at) VALUES (%s, %s, now() + %s)",
        [digest(secret), user.id, SESSION_LIFETIME],
    )
    return secret


def session_user(conn: Connection, secret: str) -> User | None:
    row = conn.execute(
        """SELECT id, email, is_owner FROM sessions JOIN users ON id = user_id
           WHERE digest = %s AND expires_at > now()""",
        [digest(secret)],
    ).fetchone()
    return row and User(*row)


def end_session(conn: Connection, secret: str) -> None:
    conn.execute("DELETE FROM sessions WHERE digest = %s", [digest(secret)])
