"""Retention, and jobs that can always be tried again."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.execute("""
        -- A site without a row, or a null, keeps everything.
        CREATE TABLE retention (
            site_id integer PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
            trace_months integer,
            view_months integer,
            traces_gone_before date
        );

        -- A running job gives up its queueing lock, or its retry would clash with a waiting twin.
        CREATE FUNCTION free_queueing_lock() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN NEW.queueing_lock = NULL; RETURN NEW; END';
        CREATE TRIGGER free_queueing_lock BEFORE UPDATE OF status ON procrastinate_jobs
            FOR EACH ROW WHEN (NEW.status = 'doing') EXECUTE FUNCTION free_queueing_lock();
    """)
