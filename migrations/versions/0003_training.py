"""Trained models."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("""
        -- One row per site and kind of model: its lock, its counter and its last background run.
        CREATE TABLE trainings (
            site_id integer NOT NULL REFERENCES sites ON DELETE CASCADE,
            kind text NOT NULL,
            last_version integer NOT NULL DEFAULT 0,
            state text,
            message text,
            changed_at timestamptz NOT NULL DEFAULT now(),
            PRIMARY KEY (site_id, kind)
        );

        CREATE TABLE models (
            -- Random, so that no process takes a restored model for the one it has cached.
            id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
            site_id integer NOT NULL REFERENCES sites ON DELETE CASCADE,
            kind text NOT NULL,
            version integer NOT NULL,
            trained_at timestamptz NOT NULL DEFAULT clock_timestamp(),
            in_service boolean NOT NULL,
            scores jsonb NOT NULL,
            UNIQUE (site_id, kind, version)
        );
        CREATE UNIQUE INDEX models_in_service ON models (site_id, kind) WHERE in_service;

        CREATE TABLE model_files (
            model_id uuid NOT NULL REFERENCES models ON DELETE CASCADE,
            name text NOT NULL,
            content bytea NOT NULL,
            PRIMARY KEY (model_id, name)
        );
        -- Weights hardly compress, and trying takes longer than writing them.
        ALTER TABLE model_files ALTER content SET STORAGE EXTERNAL;
    """)
