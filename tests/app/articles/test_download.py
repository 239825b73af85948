"""Refusals are tested with made-up name lookups, and with every connection ruled out."""

import gzip
import socket
import ssl
import subprocess

import ada_url
import httpx
import pytest

from app.accounts.sites import Site
from app.articles import destinations, download
from app.articles.destinations import FetchFailed, TryLater, look_up
from tests.app.articles.web import Web

LOCAL = Site(1, "localhost", (), "UTC", 1, None)
NEWS = Site(2, "news.test", ("cms.test",), "UTC", 1, None)


def get(site, url):
    return download.download(site, url, lambda host: None)


@pytest.fixture
def names(monkeypatch):
    """Maps a host to its addresses, for one lookup."""
    known = {}
    monkeypatch.setattr(destinations, "look_up", lambda host, port: known.pop(host))
    return known


@pytest.fixture
def no_network(monkeypatch):
    """Takes the place of the transport: lists the requests, and gives the queued replies."""
    requests, replies = [], []

    async def answer(self, request):
        requests.append(request)
        return replies.pop(0)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", answer)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("connected"))
    return requests, replies


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 "  # noqa: SIM905
    "192.0.0.100 ::1 :: fe80::1 fd00::1 ff0e::1 "
    "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_private_addresses_are_refused(names, no_network, address):
    names["news.test"] = [address]
    with pytest.raises(FetchFailed, match=r"private address.*READGAUGE_FETCH_PRIVATE"):
        get(NEWS, "https://news.test/a")
    assert no_network[0] == []


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://other.test/a", "not among"),
        ("https://news.test.other.test/a", "not among"),
        ("https://news.test@other.test/a", "not among"),
        ("https://news.test:8443/a", "Port 8443"),
        ("https://cms.test/a", "private address"),
        ("file:///a", "no web address"),
    ],
)
def test_a_redirect_is_checked_like_the_first_request(names, no_network, monkeypatch, url, reason):
    requests, replies = no_network
    monkeypatch.setattr(destinations, "is_public", lambda address: str(address) == "192.0.2.1")
    names.update({"news.test": ["192.0.2.1"], "cms.test": ["192.0.2.1", "10.0.0.1"]})
    replies.append(httpx.Response(302, headers={"Location": url}))
    with pytest.raises(FetchFailed, match=reason):
        get(NEWS, "https://news.test/a")
    assert [(str(r.url), r.headers["Host"]) for r in requests] == [
        ("https://192.0.2.1/a", "news.test")
    ]


def test_an_alias_of_localhost_opens_only_this_machine(no_network, monkeypatch):
    addresses = {"dev.test": ["127.0.0.1"], "intranet.test": ["10.0.0.1"]}
    monkeypatch.setattr(destinations, "look_up", lambda host, port: addresses[host])
    site = Site(1, "localhost", tuple(addresses), "UTC", 1, None)
    allowed = destinations.check_destination(site, ada_url.URL("http://dev.test:8123/a"))
    assert allowed == ("dev.test", 8123, ["127.0.0.1"])
    with pytest.raises(FetchFailed, match="private address"):
        get(site, "http://intranet.test/a")
    assert no_network[0] == []


def test_a_name_is_looked_up_to_distinct_addresses():
    assert look_up("127.0.0.1", 80) == ["127.0.0.1"]


def test_public_addresses_are_public():
    addresses = map(
        destinations.ip_address, ["93.184.215.14", "2a00:1450::1", "64:ff9b::5db8:d70e"]
    )
    assert all(map(destinations.is_public, addresses))


def test_it_connects_to_the_checked_address_with_the_host_s_own_name(
    names, configure, monkeypatch, tmp_path
):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=news.test"
    )
    options = ["-addext", "subjectAltName=DNS:news.test", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *options], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setattr(
        download, "_tls_context", lambda: ssl.create_default_context(cafile=certificate)
    )
    configure(fetch_private="News.test:1, cms.test")
    names.update({"news.test": ["127.0.0.1"], "cms.test": ["127.0.0.1"]})
    with Web(tls) as web:
        web.add("/a", "Hello")
        assert get(NEWS, f"https://news.test:{web.server_port}/a").html == "Hello"
        with pytest.raises(TryLater, match="CERTIFICATE_VERIFY_FAILED"):
            get(NEWS, f"https://cms.test:{web.server_port}/a")
    [(_, headers, _)] = web.requests
    assert headers["Host"] == f"news.test:{web.server_port}"
    assert headers["User-Agent"].startswith("Readgauge/")


def test_it_takes_no_proxy_from_the_environment(web, monkeypatch):
    with Web() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.add(""))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert get(LOCAL, web.add("/a", "Hello")).html == "Hello"
    assert proxy.requests == []


def test_redirects_compression_and_encodings(web):
    body = gzip.compress("<meta charset=iso-8859-1>œuvre café".encode("cp1252"))
    target = web.add("/caf%E9?p=1", body, Content_Encoding="gzip")
    page = get(LOCAL, web.add("/a", status=301, Location="/caf%E9?p=1"))
    assert page == (target, "<meta charset=iso-8859-1>œuvre café")


@pytest.mark.parametrize(
    ("reply", "reason", "is_retried"),
    [
        ({"body": b"x" * 5_000_001}, "larger", False),
        ({"body": gzip.compress(bytes(6_000_000)), "Content_Encoding": "gzip"}, "larger", False),
        ({"body": b"not gzip", "Content_Encoding": "gzip"}, "cannot be read", False),
        ({"Content_Encoding": "gzip, gzip"}, "not asked for", False),
        ({"Content_Type": "application/pdf"}, "not HTML", False),
        ({"status": 302, "Location": "/a"}, "redirects more", False),
        ({"status": 404}, "404", False),
        ({"status": 503}, "503", True),
        ({"status": 429}, "429", True),
    ],
)
def test_limits_and_failures(web, reply, reason, is_retried):
    with pytest.raises(FetchFailed, match=reason) as failure:
        get(LOCAL, web.add("/a", **reply))
    assert isinstance(failure.value, TryLater) is is_retried


def test_a_page_that_drips_runs_out_of_time(web, monkeypatch):
    monkeypatch.setattr(download, "TOTAL_SECONDS", 0.3)
    with pytest.raises(TryLater, match="took more"):
        get(LOCAL, web.add("/a", "x" * 1000, drip=0.05))
