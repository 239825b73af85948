from app.base.database import transaction
from app.base.jobs import job


@job("accounts.forget_expired", cron="7 * * * *")
def forget_expired() -> None:
    with transaction() as conn:
        for table in ("sessions", "password_links", "login_attempts"):
            conn.execute(f"DELETE FROM {table} WHERE expires_at < now()")
