"""A loopback server that plays both a news site and its collector."""

import json
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import app

STATIC = Path(app.__file__).parent / "collect" / "static"
ELSEWHERE = "/elsewhere"
"""A page without the tracker."""


def wait_until(condition: Callable, seconds: float = 20):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


class Site(ThreadingHTTPServer):
    """Serves the pages given to `add` and the built tracker, and records beacons."""

    request_queue_size = 64  # Under a fake clock, beacons come in bursts.

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://localhost:{self.server_port}"
        self.other_origin = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.requests = []  # the path of every GET
        self.attempts = []  # the raw body of every POST, refused ones too
        self.beacons = []  # those answered with 204
        self.status = 204
        self.reply_headers = {}
        self.add(ELSEWHERE, "Elsewhere")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, path, content, content_type="text/html; charset=utf-8", headers=None):
        """Serve `content` at `path` and return its URL."""
        body = content.encode() if isinstance(content, str) else content
        self.files[path] = body, {"Content-Type": content_type, **(headers or {})}
        return self.origin + path

    def views(self):
        """The latest beacon of each view, in the order in which the views began."""
        latest = {}
        for beacon in list(self.beacons):
            if beacon["seq"] >= latest.get(beacon["view"], beacon)["seq"]:
                latest[beacon["view"]] = beacon
        return list(latest.values())

    def first_view(self):
        return wait_until(self.views)[0]

    def ended(self, count=1):
        """Wait until `count` views have ended, and return every view."""
        wait_until(lambda: sum("end" in view for view in self.views()) >= count)
        return self.views()

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests.append(path)
        script = STATIC / path.lstrip("/")
        if path in self.server.files:
            self.reply(200, *self.server.files[path])
        elif script.is_file():
            self.reply(200, script.read_bytes(), {"Content-Type": "text/javascript"})
        else:
            self.reply(404, b"", {})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.status if self.path == "/collect" else 404
        if status == 204:
            self.server.beacons.append(json.loads(body))
        self.server.attempts.append(body)
        cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*"}
        self.reply(status, b"", cors | self.server.reply_headers)

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
