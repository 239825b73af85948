"""The entry point of the processes that `serve` starts: `web DESCRIPTOR` or `worker`."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from functools import partial

from app.base.exits import plain_exits
from app.base.logs import configure_logs


def _follow_parent() -> None:
    """Our stdin closes when the parent wants us to stop, and also when it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main(role: str, descriptor: str = "") -> None:
    # Held back while libraries load: those turn an exit into an ImportError, with a traceback.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGINT})
    threading.Thread(target=_follow_parent, daemon=True).start()
    run = _load(role, descriptor)
    signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
    run()


def _load(role: str, descriptor: str) -> Callable[[], None]:
    if role == "worker":
        from app.server.working import work

        return work
    from app.server.application import Application
    from app.server.serving import WebServer

    configure_logs()
    listener = socket.socket(fileno=int(descriptor))
    return partial(WebServer(Application()).run_until_signalled, listener)


if __name__ == "__main__":
    with plain_exits():
        main(*sys.argv[1:])
