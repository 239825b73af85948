from app.accounts.sites import Site
from app.base.database import Connection
from app.training.schedule import scheduled_training


@scheduled_training("quality", cron="40 3 * * *")
def train(conn: Connection, site: Site) -> None:
    from app.quality.training import train_quality

    train_quality(conn, site)
