from app.accounts.sites import Site
from app.base.database import Connection
from app.training.schedule import scheduled_training


@scheduled_training("engagement", cron="10 */6 * * *")
def train(conn: Connection, site: Site) -> None:
    from app.prediction.training import train_engagement

    train_engagement(conn, site)
