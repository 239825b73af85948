"""Clicks on links."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.execute("""
        -- A target is a row of link_targets. `period` is the quarter of a day in the week, in UTC.
        -- Where they are unknown, `period` is -1 and `country` is empty.
        CREATE TABLE link_clicks (
            clicks bigint NOT NULL,
            source_id integer REFERENCES articles ON DELETE CASCADE,
            target_id integer,
            period smallint,
            imported boolean,
            country text,
            PRIMARY KEY (source_id, target_id, imported, period, country)
        ) WITH (fillfactor = 90);

        -- The rows of imported logs, kept so that a later import can replace them.
        CREATE TABLE link_click_log (
            clicks bigint NOT NULL,
            time timestamptz,
            source_id integer NOT NULL REFERENCES articles ON DELETE CASCADE,
            target_id integer NOT NULL,
            period smallint NOT NULL,
            country text NOT NULL
        );
        CREATE INDEX ON link_click_log (source_id);

        -- Added to the views that reached a link's paragraph, for those from before an edit.
        CREATE TABLE link_corrections (
            views bigint NOT NULL,
            article_id integer NOT NULL REFERENCES articles ON DELETE CASCADE,
            alias text NOT NULL
        );
        CREATE INDEX ON link_corrections (article_id);
    """)
