"""The job queue."""

from alembic import op
from procrastinate.schema import SchemaManager

revision = "0001"
down_revision = None


def upgrade() -> None:
    # procrastinate is pinned to one minor version; raising it needs a migration with its SQL.
    op.get_bind().connection.cursor().execute(SchemaManager.get_schema())
