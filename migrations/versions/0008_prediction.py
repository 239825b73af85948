"""Imported history and stored predictions."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute("""
        -- What a site's former tool measured.
        CREATE TABLE article_history (
            article_id integer PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
            views bigint NOT NULL,
            bounce float8,
            shallow float8,
            deep float8,
            complete float8,
            dwell_seconds float8,
            read_rate float8
        );

        -- For each article that the model in service learnt from, what a model fitted without it
        -- predicts: the six measures above, NaN where the site has no data. The checksum is of
        -- the text as it was then.
        CREATE TABLE held_out_predictions (
            article_id integer PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
            fold smallint NOT NULL,
            checksum bigint NOT NULL,
            predicted float8[] NOT NULL
        );
    """)
