"""How a process ends: with one clear line for a fault of its input or surroundings."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from app.base.errors import UserError


def _repeat_lost_exit(lost: "sys.UnraisableHookArgs") -> None:
    """A signal's exception cannot leave a destructor or a weak reference's callback."""
    if isinstance(lost.exc_value, SystemExit | KeyboardInterrupt):
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(lost)


@contextmanager
def plain_exits() -> Iterator[None]:
    # Python's default for SIGTERM would skip all cleaning up, the private PostgreSQL's included.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # So would a closed terminal, unless nohup has set that signal aside.
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    earlier_hook, sys.unraisablehook = sys.unraisablehook, _repeat_lost_exit
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        from psycopg.errors import InsufficientPrivilege, OperationalError, ReadOnlySqlTransaction

        if not isinstance(error, OperationalError | InsufficientPrivilege | ReadOnlySqlTransaction):
            raise
        cause = " ".join((error.diag.message_primary or str(error)).split())
        where = " in DATABASE_URL" if os.environ.get("DATABASE_URL") else ""
        sys.exit(f"Error: The database{where} cannot be used: {cause}")
    finally:
        signal.signal(signal.SIGTERM, earlier)
        sys.unraisablehook = earlier_hook
