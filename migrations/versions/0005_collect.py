"""The inbox, and what the collector keeps beside it."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE inbox (
            received_at timestamptz NOT NULL,
            reader bigint,
            view uuid NOT NULL,
            site_id integer NOT NULL,
            seq integer NOT NULL,
            shard smallint NOT NULL,
            device smallint NOT NULL,
            ended boolean NOT NULL,
            is_article boolean NOT NULL,
            country text,
            beacon bytea NOT NULL
        ) PARTITION BY LIST (shard);

        CREATE TABLE salts (
            site_id integer REFERENCES sites ON DELETE CASCADE,
            day date,
            salt bytea NOT NULL,
            PRIMARY KEY (site_id, day)
        );

        -- No site: the beacon named none that exists.
        CREATE TABLE intake (
            site_id integer REFERENCES sites ON DELETE CASCADE,
            day date NOT NULL,
            outcome text NOT NULL,
            host text NOT NULL,
            beacons bigint NOT NULL,
            last_at timestamptz NOT NULL,
            last_detail text NOT NULL
        );
        CREATE UNIQUE INDEX ON intake (coalesce(site_id, 0), day, outcome, host);

        CREATE TABLE commit_times (
            up_to_seconds float8 PRIMARY KEY,
            commits bigint NOT NULL,
            seconds float8 NOT NULL
        );
    """)
    for shard in range(8):
        # Rows live for a moment: compressing them, or giving their pages back, only costs time.
        op.execute(f"""
            CREATE TABLE inbox_{shard} PARTITION OF inbox FOR VALUES IN ({shard})
            WITH (toast_tuple_target = 8160, vacuum_truncate = false,
                  autovacuum_vacuum_cost_delay = 0)
        """)
