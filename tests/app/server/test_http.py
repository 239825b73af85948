import pytest
from fastapi.testclient import TestClient
from psycopg.conninfo import make_conninfo

from app.server.guards import MAX_BODY_BYTES
from tests.conftest import environment

FORWARDED = {
    "X-Forwarded-Proto": "https",
    "X-Forwarded-Host": "news.example, inner.example",
    "X-Forwarded-Prefix": "/stats/",
}


def test_alive_is_not_ready(api, database):
    public = TestClient(api)
    assert public.get("/healthz?ready").json() == {"status": "ok"}
    with environment(DATABASE_URL=make_conninfo(database, dbname="absent")):
        assert public.get("/healthz").status_code == 200
        assert public.get("/healthz?ready").status_code == 503


def test_openapi_has_the_collector_and_comes_compressed(api, site, client_as):
    assert TestClient(api).get("/openapi.json").status_code == 401
    reply = client_as(site, "viewer").get("/openapi.json")
    assert "204" in reply.json()["paths"]["/collect"]["post"]["responses"]
    assert reply.headers["content-encoding"] == "gzip"


def test_replies_are_guarded_but_the_tracker_stays_cacheable(client):
    headers = client.get("/site").headers
    assert headers["cache-control"] == "no-store"
    assert headers["x-content-type-options"] == "nosniff"
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert "max-age" in client.get("/rg.js").headers["cache-control"]


def test_only_uploads_may_be_large(client):
    padding = b"\n" * MAX_BODY_BYTES
    as_json = {"Content-Type": "application/json"}
    for content in (b"{}" + padding, iter([b"{}", padding])):
        assert client.put("/site/retention", content=content, headers=as_json).status_code == 413
    rows = b"".join(b'{"id": "%d"%s}\n' % (n, b" " * 100_000) for n in range(110))
    assert client.post("/imports/articles", content=rows).status_code == 200


@pytest.mark.parametrize(
    ("settings", "headers", "path", "base"),
    [
        ({}, FORWARDED, "/site", "http://testserver"),
        ({"trusted_proxies": "10.0.0.0/8"}, FORWARDED, "/site", "http://testserver"),
        ({"trusted_proxies": "127.0.0.1"}, FORWARDED, "/site", "https://news.example/stats"),
        ({"trusted_proxies": "127.0.0.1"}, FORWARDED, "/stats/site", "https://news.example/stats"),
        (
            {"trusted_proxies": "127.0.0.1"},
            dict.fromkeys(FORWARDED, '//x.example/"><'),
            "/site",
            "http://testserver",
        ),
        ({"public_url": "https://n.example/s/"}, FORWARDED, "/site", "https://n.example/s"),
        ({"public_url": "https://n.example/s"}, {}, "/s/site", "https://n.example/s"),
    ],
)
def test_the_public_address(api, client, configure, settings, headers, path, base):
    configure(**settings)
    proxy = TestClient(api, headers={**client.headers, **headers}, client=("127.0.0.1", 1))
    assert f'src="{base}/rg.js"' in proxy.get(path).json()["snippet"]
    assert proxy.get(f"{path}/", follow_redirects=False).headers["location"] == f"{base}/site"
