"""What every command does before it touches the database."""

from app.base.logs import configure_logs
from app.base.schema import migrate


def start() -> None:
    configure_logs()
    migrate()
