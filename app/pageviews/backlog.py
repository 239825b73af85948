"""How far the workers are behind."""

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection, one


class Backlog(BaseModel):
    beacons: int = Field(description="Committed, and waiting for a worker.")
    lag_seconds: float = Field(description="How long the oldest of them has waited.")
    set_aside: int


def backlog(conn: Connection, site: Site | None = None) -> Backlog:
    """Of one site, or of the installation."""
    row = one(
        conn,
        """SELECT count(*) AS beacons,
                  greatest(extract(epoch FROM clock_timestamp() - min(received_at)), 0)
                      AS lag_seconds,
                  (SELECT count(*) FROM set_aside WHERE site_id = coalesce(%(site)s, site_id))
                      AS set_aside
           FROM inbox WHERE site_id = coalesce(%(site)s, site_id)""",
        {"site": site and site.id},
    )
    return Backlog.model_validate(row, from_attributes=True)
