"""The docs' own nginx configuration, in a real nginx with TLS."""

import re
import socket
import ssl
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.tokens import create_token
from app.base.database import one
from tests.beacons import beacon
from tests.processes import free_port, running, send, serving, system_program, wait_for
from tests.shipping.reference import DOCS

MAIN = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        {location}
    }}
}}
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def nginx(tmp_path):
    """`nginx(port, location)` starts it, and returns what a client needs to trust it."""
    program = system_program("nginx")
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost"
    files = "-addext subjectAltName=DNS:localhost -keyout key.pem -out certificate.pem"
    command = [system_program("openssl"), *request.split(), *files.split()]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    with ExitStack() as stack:

        def start(port, location):
            (tmp_path / "nginx.conf").write_text(MAIN.format(port=port, location=location))
            command = [program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
            proxy = stack.enter_context(running(command))
            wait_for(lambda: is_listening(port) or proxy.process.poll() is not None)
            assert proxy.process.poll() is None, proxy.output
            return ssl.create_default_context(cafile=tmp_path / "certificate.pem")

        yield start


@pytest.mark.parametrize("path", ["", "/stats"])
def test_readers_and_staff_are_served_through_it(conn, configure, nginx, path):
    site = add_site(conn, "localhost")
    headers = {"Authorization": f"Bearer {create_token(conn, site, Role.ADMIN)}"}
    configure(trusted_proxies="127.0.0.1")
    docs = (DOCS / "operations.md").read_text(encoding="utf-8")
    location = re.search(rf"^location {path}/ {{.*?^}}", docs, re.DOTALL | re.MULTILINE)[0]
    port = free_port()
    base = f"https://localhost:{port}{path}"

    with serving() as server:
        trust = nginx(port, location.replace("http://127.0.0.1:8000", server.url))
        for address, claimed in (("127.0.0.5", "1.1.1.1"), ("127.0.0.6", ""), ("127.0.0.5", "")):
            transport = httpx.HTTPTransport(verify=trust, local_address=address)
            with httpx.Client(transport=transport, headers={"X-Forwarded-For": claimed}) as reader:
                view = beacon(site="localhost", url=f"https://localhost:{port}/a1", id="a1")
                assert send(base, view, reader) == 204

        with httpx.Client(verify=trust, base_url=base, headers=headers) as staff:
            wait_for(lambda: staff.get("/articles/a1/engagement").json().get("views") == 3)
            assert f'src="{base}/rg.js"' in staff.get("/site").json()["snippet"]
            assert staff.get("/rg.js").is_success
            assert staff.get("/site/").headers["location"] == f"{base}/site"
            assert staff.get("/openapi.json").json().get("servers", [{"url": ""}])[0]["url"] == path
            upload = b'{"id": "large"%s}\n' % (b" " * 100_000) * 20
            assert staff.post("/imports/articles", content=upload).is_success

    # Each reader is known by their own address, not by the proxy's or one that they claim.
    assert one(conn, "SELECT count(DISTINCT reader) FROM views").count == 2
    assert conn.execute("SELECT DISTINCT outcome FROM intake").fetchall() == [("accepted",)]
