"""Stands between Readgauge and PostgreSQL, and can cut or stall the connections through it."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from math import inf
from tempfile import TemporaryDirectory

from psycopg.conninfo import conninfo_to_dict, make_conninfo

PORT = 5432


@dataclass(eq=False)
class Line:
    client: socket.socket
    server: socket.socket
    flowing: threading.Event = field(default_factory=threading.Event)

    def cut(self) -> None:
        for end in (self.client, self.server):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self.flowing.set()


class Relay:
    def __init__(self, database_url: str, folder: str) -> None:
        self.url = make_conninfo(database_url, host=folder, port=PORT)
        self.lines: set[Line] = set()
        self.bytes_until_stall = inf
        """Stalls the line that passes this many more bytes, in the middle of them."""
        target = conninfo_to_dict(database_url)
        self._host, self._port = str(target["host"]), int(target.get("port") or PORT)
        self._listener = socket.create_server(f"{folder}/.s.PGSQL.{PORT}", family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        for line in list(self.lines):
            line.cut()

    def stall(self) -> list[Line]:
        """Nothing more passes on today's lines, not even a hang-up, until they flow again."""
        for line in (lines := list(self.lines)):
            line.flowing.clear()
        return lines

    def close(self) -> None:
        with self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)
        self.cut()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        is_local = self._host.startswith("/")
        server = socket.socket(socket.AF_UNIX if is_local else socket.AF_INET)
        with client, server, suppress(OSError):
            server.connect(
                f"{self._host}/.s.PGSQL.{self._port}" if is_local else (self._host, self._port)
            )
            line = Line(client, server)
            line.flowing.set()
            self.lines.add(line)
            back = threading.Thread(target=self._pass_on, args=[line, server, client], daemon=True)
            back.start()
            self._pass_on(line, client, server)
            back.join()
            self.lines.discard(line)

    def _pass_on(self, line: Line, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                if len(data) > self.bytes_until_stall:
                    passed, self.bytes_until_stall = int(self.bytes_until_stall), inf
                    sink.sendall(data[:passed])
                    data = data[passed:]
                    line.flowing.clear()
                self.bytes_until_stall -= len(data)
                line.flowing.wait()
                sink.sendall(data)
        line.flowing.wait()
        line.cut()


@contextmanager
def relay_to(database_url: str) -> Iterator[Relay]:
    with TemporaryDirectory() as folder:
        relay = Relay(database_url, folder)
        try:
            yield relay
        finally:
            relay.close()
