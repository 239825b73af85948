"""Alembic's entry point. `app.base.schema.migrate` runs it."""

from alembic import context
from sqlalchemy import NullPool, create_engine, text

from app.base.database import Lock, connect

engine = create_engine("postgresql+psycopg://", creator=connect, poolclass=NullPool)
with engine.begin() as connection:
    # Of two processes that start together, the second waits here and then finds nothing to do.
    connection.execute(text(f"SELECT pg_advisory_xact_lock({Lock.MIGRATION:d}, 0)"))
    context.configure(connection=connection)
    context.run_migrations()
