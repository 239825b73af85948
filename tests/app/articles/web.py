"""A loopback news site for the fetcher."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Web(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.replies = {}
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, path, body="", status=200, drip=0, **headers):
        """Serve `body`, a byte every `drip` seconds if that is given. Returns the URL."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        content = body.encode() if isinstance(body, str) else body
        self.replies[path] = status, {"Content-Type": "text/html", **headers}, content, drip
        return f"http://localhost:{self.server_port}{path}"

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers, time.monotonic()))
        status, headers, content, drip = self.server.replies.get(self.path, (404, {}, b"", 0))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for piece in (bytes([byte]) for byte in content) if drip else [content]:
                self.wfile.write(piece)
                time.sleep(drip)

    def log_message(self, *_):
        pass


def page(paragraphs, title="Storm closes the harbour", head="", article=""):
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    return f"""<!doctype html><html lang="en-GB">
        <head><title>{title} | The News</title>{head}</head>
        <body><nav><a href="/">Home</a></nav><article {article}><h1>{title}</h1>{body}</article>
        <footer><p>Published by The News</p></footer></body></html>"""
