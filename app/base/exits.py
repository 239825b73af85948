"""How a process ends: with one clear line for a fault of its input or surroundings."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from app.base.errors import UserError


@contextmanager
def plain_exits() -> Iterator[None]:
    # Python's default for SIGTERM would skip all cleaning up, the private PostgreSQL's included.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        import psycopg

        cause = getattr(error, "orig", error)  # In a migration, SQLAlchemy wraps it.
        if isinstance(cause, psycopg.OperationalError | psycopg.errors.InsufficientPrivilege):
            sys.exit(f"Error: the database cannot be used: {' '.join(str(cause).split())}")
        raise
    finally:
        signal.signal(signal.SIGTERM, earlier)
