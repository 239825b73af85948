"""A PostgreSQL of our own in the data folder, for installations without `DATABASE_URL`."""

from app.base.private_postgres.sharing import revive_private_postgres, start_private_postgres

__all__ = ["revive_private_postgres", "start_private_postgres"]
