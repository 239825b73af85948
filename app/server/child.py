"""The entry point of the processes that `serve` starts: `web DESCRIPTOR` or `worker`."""

import os
import signal
import socket
import sys
import threading

from app.base.exits import plain_exits
from app.base.logs import configure_logs


def _follow_parent() -> None:
    """Our stdin closes when the parent wants us to stop, and also when it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main(role: str, descriptor: str = "") -> None:
    threading.Thread(target=_follow_parent, daemon=True).start()
    if role == "worker":
        from app.server.working import work

        work()
    else:
        from app.server.application import Application
        from app.server.serving import WebServer

        configure_logs()
        WebServer(Application()).run_until_signalled(socket.socket(fileno=int(descriptor)))


if __name__ == "__main__":
    with plain_exits():
        main(*sys.argv[1:])
