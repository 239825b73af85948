"""A real server is given what identifies a reader, and is then searched for it."""

from ipaddress import ip_address

import httpx
from psycopg.sql import SQL, Identifier

from app.base.database import one
from tests.beacons import BROWSER, beacon
from tests.processes import serving, wait_for

PROXY, ADDRESSES = "127.0.0.77", ["198.51.100.213", "2001:db8:77aa:bb88::9"]
AGENT = f"{BROWSER} OddBrowser/7.31"
QUERY = "?email=ann.lee&utm_campaign=spring#token=ann.lee"
EVERY_OTHER_URL = {
    "ref": f"https://ann.lee@mail.example/ann.lee{QUERY}",
    "canonical": f"https://ann.lee@news.example/story-1{QUERY}",
    "clicks": [f"/a2{QUERY}", f"https://shop.example/{QUERY}", "mailto:ann.lee@mail.example"],
    "teasers": [[f"/a3{QUERY}", 1, 1500, 1], ["/a4;jsessionid=ann.lee", 2, 1500, 0]],
}


def everything_in(conn):
    """Every value of every table, as text or as the bytes that it is."""
    values = []
    for table in conn.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        for row in conn.execute(SQL("SELECT * FROM {}").format(Identifier(table.tablename))):
            values += [v if isinstance(v, bytes) else str(v).encode() for v in row]
    return b"\n".join(values)


def test_address_user_agent_and_query_are_in_no_table_and_no_log(conn, site, configure):
    configure(trusted_proxies=PROXY)
    through_proxy = httpx.HTTPTransport(local_address=PROXY)
    with serving() as server, httpx.Client(transport=through_proxy, timeout=60) as client:
        for address in ADDRESSES:
            client.headers = {"User-Agent": AGENT, "X-Forwarded-For": address}
            bodies = [
                beacon(path=f"/a1{QUERY}", title="Storm", **EVERY_OTHER_URL),
                beacon(end=0),
                beacon(seq=-1),
                beacon(url="https://copy.example/"),
            ]
            replies = [client.post(f"{server.url}/collect", json=body) for body in bodies]
            login = {"email": "ann@news.example", "password": "a wrong password"}
            replies += [
                client.post(
                    f"{server.url}/collect",
                    json=beacon(),
                    headers={"User-Agent": f"{AGENT} Googlebot/2.1"},
                ),
                client.post(f"{server.url}/login", data=login),
                client.get(f"{server.url}/articles"),
                client.get(f"{server.url}/rg.js"),
            ]
            assert [r.status_code for r in replies] == [204, 204, 400, 403, 202, 401, 401, 200]
            assert not any("set-cookie" in reply.headers for reply in replies)
        wait_for(lambda: one(conn, "SELECT count(DISTINCT reader) FROM views").count == 2)
        server.process.terminate()
        server.process.wait()
        kept = everything_in(conn) + server.output.encode()

    assert b"spring" in kept and b"copy.example" in kept and b"Readgauge is at" in kept
    texts = [PROXY, *ADDRESSES, "2001:db8:77aa", "20010db877aa", "OddBrowser", "WebKit", "ann.lee"]
    packed = [ip_address(address).packed[:8] for address in ADDRESSES]
    assert [trace for trace in [*map(str.encode, texts), *packed] if trace in kept] == []
