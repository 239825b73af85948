from app.accounts.sites import Site
from app.base.database import Connection
from app.training.schedule import scheduled_training


@scheduled_training("links", cron="20 4 * * *")
def train(conn: Connection, site: Site) -> None:
    from app.links.training import train_links

    train_links(conn, site)
