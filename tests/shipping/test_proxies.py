"""The docs' own configurations, in a real nginx and a real Caddy, with TLS."""

import re
import socket
import ssl
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import lxml.html
import pytest

from app.accounts.passwords import password_link
from app.accounts.roles import Role
from app.accounts.sites import add_site
from app.accounts.tokens import create_token
from app.accounts.users import add_user
from app.base.database import connect, one
from tests.beacons import beacon
from tests.clock import zone_at_noon
from tests.conftest import environment, installation
from tests.processes import free_port, running, send, serving, system_program, wait_for
from tests.shipping.reference import DOCS

NGINX = """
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
        {block}
    }}
}}
"""
CADDY = """{{
    admin off
    auto_https off
}}
https://localhost:{port} {{
    bind 127.0.0.1
    tls certificate.pem key.pem
    {block}
}}
"""
PROXIES = {
    "nginx": (NGINX, "-p . -c proxy.conf -e stderr"),
    "caddy": (CADDY, "run --adapter caddyfile --config proxy.conf"),
}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def proxy(name, block, folder):
    """Gives its origin, and what a client needs to trust it."""
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost"
    files = "-addext subjectAltName=DNS:localhost -keyout key.pem -out certificate.pem"
    command = [system_program("openssl"), *request.split(), *files.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (frame, options), port = PROXIES[name], free_port()
    (folder / "proxy.conf").write_text(frame.format(port=port, block=block))
    command = [system_program(name), *options.split()]
    with running(command, cwd=folder, env={"HOME": str(folder)}) as started:
        wait_for(lambda: is_listening(port) or started.process.poll() is not None)
        assert started.process.poll() is None, started.output
        trust = ssl.create_default_context(cafile=folder / "certificate.pem")
        yield f"https://localhost:{port}", trust


@pytest.fixture(scope="module")
def server(postgres, template, tmp_path_factory):
    with (
        installation(postgres, template, tmp_path_factory.mktemp("data")),
        environment(READGAUGE_TRUSTED_PROXIES="127.0.0.1"),
        serving() as started,
    ):
        yield started


@pytest.mark.parametrize(
    ("name", "path", "in_docs"),
    [
        ("nginx", "", r"^(location / \{.*?^\})"),
        ("nginx", "/stats", r"^(location /stats/ \{.*?^\})"),
        ("caddy", "", r"^stats\.news\.example \{(.*?)^\}"),
        ("caddy", "/stats", r"^news\.example \{(.*?)^\}"),
    ],
    ids=["nginx", "nginx under a path", "Caddy", "Caddy under a path"],
)
def test_readers_and_staff_are_served_through_it(server, tmp_path, name, path, in_docs):
    docs = (DOCS / "operations.md").read_text(encoding="utf-8")
    block = re.search(in_docs, docs, re.DOTALL | re.MULTILINE)[1]
    block = block.replace("127.0.0.1:8000", urlsplit(server.url).netloc)
    with connect(autocommit=True) as conn, proxy(name, block, tmp_path) as (origin, trust):
        base = origin + path
        site = add_site(conn, f"{name}{len(path)}.example", timezone=zone_at_noon())

        for address, claimed in (("127.0.0.5", "1.1.1.1"), ("127.0.0.6", ""), ("127.0.0.5", "")):
            transport = httpx.HTTPTransport(verify=trust, local_address=address)
            with httpx.Client(transport=transport, headers={"X-Forwarded-For": claimed}) as reader:
                view = beacon(site=site.domain, url=f"https://{site.domain}/a1", id="a1")
                assert send(base, view, reader) == 204

        headers = {"Authorization": f"Bearer {create_token(conn, site, Role.ADMIN)}"}
        with httpx.Client(verify=trust, base_url=base, headers=headers, timeout=60) as program:
            wait_for(lambda: program.get("/articles/a1/engagement").json().get("views") == 3)
            assert f'src="{base}/rg.js"' in program.get("/site").json()["snippet"]
            assert program.get("/rg.js").is_success
            assert program.get("/site/").headers["location"] == f"{base}/site"
            described = program.get("/openapi.json").json()
            assert described.get("servers", [{"url": ""}])[0]["url"] == path
            upload = b'{"id": "large"%s}\n' % (b" " * 100_000) * 20
            assert program.post("/imports/articles", content=upload).is_success

        # Each reader is known by their own address, not by the proxy's or one that they claim.
        query = "SELECT count(DISTINCT reader) FROM views WHERE site_id = %s"
        assert one(conn, query, [site.id]).count == 2

        user = add_user(conn, f"admin@{site.domain}", is_owner=True)
        with httpx.Client(verify=trust, follow_redirects=True, timeout=60) as browser:
            page = browser.post(
                password_link(conn, user, base),
                data={"email": user.email, "password": "a long enough password"},
                headers={"Origin": origin},
            )
            assert page.is_success and str(page.url).startswith(f"{base}/ui")
            (cookie,) = browser.cookies.jar
            assert cookie.secure and cookie.path.rstrip("/") == path
            for target in lxml.html.fromstring(page.text).xpath("//@href | //@src | //@action"):
                url = str(page.url.join(target))
                assert url.startswith((f"{base}/", "data:"))
                if url.endswith((".css", ".js")):
                    assert browser.get(url).is_success
