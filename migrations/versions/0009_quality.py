"""Teasers, readings, answers and labels."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.execute("""
        -- By link target, which never changes. Its article is looked up when the sums are read.
        CREATE TABLE teaser_sums (
            ms bigint NOT NULL,
            site_id integer,
            day date,
            target_id integer,
            impressions integer NOT NULL,
            clicks integer NOT NULL,
            surface smallint,
            position smallint,
            PRIMARY KEY (site_id, day, target_id, surface, position)
        ) WITH (fillfactor = 90);
        CREATE INDEX ON teaser_sums (target_id);

        -- A sample of whole lists: each slot of a day holds the view with the lowest id.
        CREATE TABLE teaser_lists (
            view uuid NOT NULL,
            site_id integer,
            day date,
            slot smallint,
            teasers bytea NOT NULL,
            PRIMARY KEY (site_id, slot, day)
        );

        -- The click came between the two times. It is joined to its reading when that is read.
        CREATE TABLE teaser_clicks (
            clicked_after timestamptz NOT NULL,
            clicked_by timestamptz NOT NULL,
            written_at timestamptz NOT NULL DEFAULT now(),
            reader bigint NOT NULL,
            view uuid,
            site_id integer NOT NULL,
            day date NOT NULL,
            target_id integer,
            ms integer NOT NULL,
            position smallint NOT NULL,
            reader_id text,
            PRIMARY KEY (view, site_id, target_id)
        );
        CREATE INDEX ON teaser_clicks (reader);
        CREATE INDEX ON teaser_clicks (reader_id) WHERE reader_id IS NOT NULL;
        CREATE INDEX ON teaser_clicks USING brin (written_at) WITH (autosummarize = on);

        -- Imported impressions, and those tracked views that have answers.
        CREATE TABLE readings (
            time timestamptz,
            written_at timestamptz NOT NULL DEFAULT now(),
            reader bigint,
            teaser_seconds float8,
            dwell_seconds float8,
            reading_ratio float8,
            reading_speed float8,
            id uuid,
            site_id integer,
            article_id integer NOT NULL,
            day date,
            position integer,
            direction_changes integer,
            intervals integer,
            before_read smallint,
            after_read smallint,
            post_task smallint,
            topic_interest smallint,
            perceived_quality smallint,
            title_consistency smallint,
            clicked boolean NOT NULL,
            imported boolean NOT NULL,
            reader_id text,
            list text,
            topic text,
            PRIMARY KEY (id, site_id)
        );
        CREATE INDEX ON readings (site_id, imported, reader);
        CREATE INDEX ON readings (site_id, reader) WHERE imported AND clicked AND coalesce(
            before_read, after_read, post_task, perceived_quality, title_consistency) IS NOT NULL;
        CREATE INDEX ON readings (article_id);
        CREATE INDEX ON readings (reader_id) WHERE reader_id IS NOT NULL;

        CREATE INDEX ON views USING brin (written_at) WITH (autosummarize = on);

        -- True is high.
        CREATE TABLE labels (
            site_id integer NOT NULL REFERENCES sites ON DELETE CASCADE,
            article_id integer REFERENCES articles ON DELETE CASCADE,
            rater text,
            quality boolean,
            authenticity boolean,
            value boolean,
            expression boolean,
            headline boolean,
            title_persuasion smallint CHECK (title_persuasion BETWEEN 1 AND 4),
            PRIMARY KEY (article_id, rater)
        );
        CREATE INDEX ON labels (site_id);
    """)
