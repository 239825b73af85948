"""Serves HTTP, and keeps the worker and the other web processes running beside it."""

import errno
import gc
import resource
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from app.accounts.passwords import password_link
from app.accounts.users import has_owner
from app.base.addresses import public_url
from app.base.database import transaction
from app.base.errors import Unavailable
from app.base.startup import start
from app.collect.protocol import BeaconProtocol
from app.server.application import Application
from app.server.supervisor import Child, Supervisor

BACKLOG = 4096
DRAIN_SECONDS = 20
# Longer than a reader's heartbeat, and than the 60 s for which proxies keep a connection.
KEEP_ALIVE_SECONDS = 75


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (host, port), family=family, backlog=BACKLOG, dualstack_ipv6=host == "::"
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Unavailable(f"Port {port} is in use. Choose another with --port.") from None
        raise Unavailable(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def announce(url: str) -> None:
    """Print where Readgauge is and, until it has an owner, the link that creates one."""
    lines = [f"Readgauge is at {public_url(url)}"]
    with transaction() as conn:
        if not has_owner(conn):
            link = password_link(conn, None, url)
            lines.append(f"Create the first admin with this one-time link: {link}")
    print(*lines, sep="\n", flush=True)


def serve(
    listener: socket.socket,
    *,
    with_worker: bool = True,
    processes: int = 1,
    wrap: Callable[[ASGIApp], ASGIApp] = lambda application: application,
    on_ready: Callable[[str], None] = announce,
) -> None:
    """Migrate, and serve until SIGTERM or Ctrl-C. `wrap` applies to this process alone."""
    start()
    # Each reader holds a connection, and a process may usually open only 1,024 files.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has no hard limit, yet refuses "none" as the soft one.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    children = [Child("web", listener.fileno()) for _ in range(processes - 1)]
    if with_worker:
        children.append(Child("worker"))
    url = _url_of(listener)

    def begin() -> None:
        on_ready(url)
        supervisor.start()

    server = WebServer(wrap(Application()), on_started=begin)
    supervisor = Supervisor(children, is_stopping=lambda: server.should_exit)
    try:
        server.run_until_signalled(listener)
    finally:
        supervisor.stop()


class WebServer(uvicorn.Server):
    def __init__(self, application: ASGIApp, on_started: Callable[[], None] = lambda: None) -> None:
        config = uvicorn.Config(
            application,
            loop="uvloop",
            http=BeaconProtocol,
            ws="none",
            lifespan="on",
            interface="asgi3",
            log_config=None,
            access_log=False,  # It would hold readers' addresses.
            proxy_headers=False,  # We know which proxies to believe.
            server_header=False,
            backlog=BACKLOG,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        super().__init__(config)
        self._on_started = on_started

    def run_until_signalled(self, listener: socket.socket) -> None:
        # uvicorn raises the signal again once it has drained; that must not cut our own exit short.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        self.run([listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        gc.freeze()  # Or every full collection would walk all modules, and delay beacons.
        self._on_started()


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
