"""Chunks of facts."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute("""
        -- Rows never change. The id is random, so a cached file cannot be mistaken for a chunk of
        -- another database, or of this one after a restore.
        CREATE TABLE fact_chunks (
            id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
            created_at timestamptz NOT NULL DEFAULT now(),
            site_id integer NOT NULL REFERENCES sites ON DELETE CASCADE,
            day date NOT NULL,
            row_count integer NOT NULL,
            -- Made from all the chunks that its day had at the time.
            whole boolean NOT NULL DEFAULT false,
            -- Parquet files: a row per view, and in a large chunk three summaries of those rows.
            facts bytea NOT NULL,
            by_level bytea,
            by_quarter bytea,
            by_audience bytea
        ) WITH (autovacuum_vacuum_scale_factor = 0.02, toast.autovacuum_vacuum_scale_factor = 0.02);
        ALTER TABLE fact_chunks
            ALTER facts SET STORAGE EXTERNAL,
            ALTER by_level SET STORAGE EXTERNAL,
            ALTER by_quarter SET STORAGE EXTERNAL,
            ALTER by_audience SET STORAGE EXTERNAL;
        CREATE INDEX ON fact_chunks (site_id, day);

        -- Rankings leave out the lists that an odd view took for articles.
        CREATE INDEX ON articles (site_id) WHERE kind = 'page';
        -- The articles that a first day is compared with.
        CREATE INDEX ON articles (site_id, coalesce(published, created_at));
    """)
