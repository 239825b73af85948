import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.accounts.sites import add_site
from app.collect.admission import RateLimit, page_hosts
from app.collect.beacon import parse_beacon, without_unstorable
from app.collect.inbox import deliver, inbox_row
from app.collect.readers import Device, device_of
from app.collect.refusals import Refused
from app.pageviews.worker import drain
from tests.beacons import BROWSER, beacon
from tests.faults.newsrooms import THOROUGHNESS


def column(conn, name, table="inbox"):
    return [row[0] for row in conn.execute(f"SELECT {name} FROM {table} ORDER BY ctid")]


def readers(conn):
    return [row.reader for row in conn.execute("SELECT reader FROM inbox ORDER BY received_at")]


def test_an_acknowledged_beacon_is_committed(conn, post):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(post, [beacon() for _ in range(40)]))
    assert {reply.status_code for reply in replies} == {204}
    assert replies[0].headers["access-control-allow-origin"] == "*"
    assert len(column(conn, "view")) == 40


def test_bad_beacons_are_refused_with_a_reason_and_counted(conn, post, client):
    cases = [
        (b"", 400, "Invalid JSON"),
        (b"\xff\xfe{", 400, "Invalid JSON"),
        (b"[" * 20_000, 400, "Invalid JSON"),
        (b" " * 40_000, 413, "32,768 bytes"),
        (iter([b" " * 20_000] * 2), 413, "32,768 bytes"),
        (beacon(view="xyz"), 400, "view"),
        (beacon(seq=-1), 400, "seq"),
        (beacon(v=2), 400, "v: "),
        (beacon(path="/" + "x" * 10_000), 400, "url"),
        (beacon(url="javascript:alert(1)"), 400, "url"),
        (beacon() | {"stops": [0, 600, float("nan"), 0]}, 400, "stops.2"),
        (beacon() | {"stops": [0, 600, 1_700_000_000, 0]}, 400, "stops.2"),
        (beacon() | {"stops": [0, 600, -5, 0]}, 400, "times of stops"),
        (beacon() | {"stops": [0, 600, 5]}, 400, "mid-row"),
        (beacon(hashes="abcd"), 400, "hashes"),
        (beacon(answers=["\r\nx"]), 400, "answers"),
        (beacon(site="nowhere.example"), 403, "no site nowhere.example"),
        (beacon(url="https://copy.example/a1"), 403, "copy.example is no host"),
        (beacon(url="https://news.example.copy.example/"), 403, "is no host"),
        (beacon(path="/?p=1&preview=true"), 202, "preview"),
    ]
    for body, status, reason in cases:
        reply = post(body)
        assert (reply.status_code, reason in reply.json()["detail"]) == (status, True), reply.text
        assert reply.headers["readgauge-refused"].startswith(reply.json()["reason"])
    assert post(beacon(), origin="https://copy.example").status_code == 403
    assert post(beacon(), user_agent="Googlebot/2.1").json()["reason"] == "bot"
    assert column(conn, "view") == []

    post.stop()
    shown = {
        (r["outcome"], r["host"]): r["beacons"] for r in client.get("/site/intake").json()["intake"]
    }
    assert (shown["unregistered_host", "copy.example"], shown["bot", ""]) == (2, 1)
    assert ("unknown_site", "nowhere.example") not in shown


def test_unstorable_characters_are_dropped(conn, post):
    reply = post(beacon(title="a\0b\ud83d 😀 \\u0000", segments=["x\0"], reader="\udc00r"))
    assert reply.status_code == 204
    drain()
    assert column(conn, "title", "articles") == ["ab 😀 \\u0000"]
    assert conn.execute("SELECT segments, reader_id FROM views").fetchall() == [(["x"], "r")]


def test_a_site_is_known_at_once_by_any_of_its_hosts(conn, post):
    assert post(beacon()).status_code == 204
    add_site(conn, "new.example", ["old.example"])
    for host in ("www.new.example:8443", "OLD.example"):
        view = beacon(site="New.Example", url=f"http://{host}/a")
        assert post(view, origin=f"http://{host}").status_code == 204


def test_the_rate_limit_is_per_address(configure, collector):
    configure(collect_rate_limit=2, trusted_proxies="10.0.0.0/8")
    post = collector("10.0.0.1")
    replies = [post(beacon(), x_forwarded_for=f"2001:db8::{n}") for n in range(3)]
    assert [reply.status_code for reply in replies] == [204, 204, 429]
    assert replies[2].headers["retry-after"]
    assert post(beacon(), x_forwarded_for="198.51.100.1").status_code == 204


def test_the_default_limit_admits_a_thousand_readers_behind_one_address(database):
    from app.base.settings import settings

    limit = RateLimit(settings().collect_rate_limit)
    assert all(limit.check("198.51.100.1", 100.0) is None for _ in range(1000 * 15))


def test_forwarded_headers_count_only_from_configured_proxies(conn, configure, collector, client):
    configure(trusted_proxies="10.0.0.0/8, 192.0.2.1", country_header="CF-IPCountry")
    proxied, direct = collector("10.0.0.1"), collector("8.8.8.8")
    proxied(beacon(), x_forwarded_for="1.2.3.4, 8.8.8.8:5000, 192.0.2.1")
    direct(beacon(), x_forwarded_for="1.2.3.4", cf_ipcountry="FR")
    proxied(beacon(), x_forwarded_for="1.2.3.4", cf_ipcountry="fr")
    first, second, third = readers(conn)
    assert first == second != third
    assert sorted(column(conn, "country")) == ["FR", "US", "US"]
    direct.stop()
    intake = {row["outcome"]: row["beacons"] for row in client.get("/site/intake").json()["intake"]}
    assert intake == {"accepted": 3, "untrusted_proxy": 1}


def test_the_salt_is_replaced_and_destroyed_daily(conn, post, monkeypatch):
    post(beacon())
    post(beacon())
    [salt] = column(conn, "salt", "salts")
    monkeypatch.setattr(time, "time", lambda real=time.time: real() + 86_400)
    post(beacon())
    first, second, next_day = readers(conn)
    assert first == second != next_day
    assert len(column(conn, "salt", "salts")) == 1
    assert column(conn, "salt", "salts") != [salt]


@pytest.mark.parametrize(("fields", "headers"), [({"gpc": 1}, {}), ({}, {"sec_gpc": "1"})])
def test_global_privacy_control_drops_the_reader(conn, post, fields, headers):
    post(beacon(reader="subscriber-7", **fields), **headers)
    assert b"subscriber-7" not in column(conn, "beacon")[0]
    drain()
    assert conn.execute("SELECT reader, reader_id, dwell_ms FROM views").fetchall() == [
        (None, None, 20_000)
    ]


def test_with_the_database_away_it_answers_503_and_recovers(postgres, conn, post):
    assert post(beacon()).status_code == 204
    name, own = conn.info.dbname, conn.info.backend_pid
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            """SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
               WHERE datname = %s AND pid <> %s""",
            [name, own],
        )
        reply = post(beacon())
        assert (reply.status_code, reply.headers["retry-after"]) == (503, "5")
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert post(beacon()).status_code == 204
    assert len(column(conn, "view")) == 2


def test_a_stalled_commit_is_cut_off(conn, post, monkeypatch):
    with monkeypatch.context() as patch, conn.transaction():
        patch.setattr("app.collect.group_commit.STALL_SECONDS", 0.3)
        conn.execute("LOCK inbox")
        assert post(beacon()).json()["reason"] == "database_away"
    assert post(beacon()).status_code == 204


def test_overload_is_refused_at_once(conn, post, monkeypatch):
    monkeypatch.setattr("app.collect.group_commit.MAX_WAITING_BEACONS", 1)
    assert post(beacon()).status_code == 204
    with ThreadPoolExecutor(6) as pool, conn.transaction():
        conn.execute("LOCK inbox")
        waiting = [pool.submit(post, beacon()) for _ in range(6)]
        while sum(reply.done() for reply in waiting) < 4:
            time.sleep(0.01)
    statuses = [reply.result().status_code for reply in waiting]
    assert statuses.count(503) >= 4
    assert len(column(conn, "view")) == 1 + statuses.count(204)


anything = st.recursive(
    st.none()
    | st.integers(-(2**33), 2**33)
    | st.sampled_from([0, 1, 3, 10_000_000, 86_400_000, -10_000_000])
    | st.floats()
    | st.text(st.characters(exclude_categories=[]), max_size=12)
    | st.text(max_size=12).map("https://news.example/{}".format),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=6,
)
FULL = beacon(
    gaps=[0, 6000], hidden=[0, 1, 0, 10], media=[0, 0, 100], interactions=1, canonical="/a1",
    id="a1", ref="https://news.example/b", reader="r", segments=["s"], clicks=["/b"],
    teasers=[["/b", 1, 1000, 1]], answers={"after_read": 3}, paywall=0, translated=0,
)  # fmt: skip


@settings(max_examples=100 * THOROUGHNESS)
@given(st.sampled_from(sorted(FULL)), st.integers(0, 40), anything)
def test_a_mangled_beacon_is_refused_or_counted(conn, post, key, place, value):
    mangled = json.loads(json.dumps(FULL)) | {"view": beacon()["view"]}
    if isinstance(mangled[key], list) and place:
        mangled[key][place % len(mangled[key])] = value
    else:
        mangled[key] = value
    status = post(mangled).status_code
    assert status in (204, 400, 403)
    if status == 204:
        drain()
        assert column(conn, "error", "set_aside") == []


def test_beacons_with_mangled_bytes_are_refused_or_counted(conn, site):
    random, rows = Random(0), []
    pieces = [b"", b"-", b"9999999", b"0", b"e9", b"\\", b"\\u0000", b"\\ud800", b"\xff", b"%00"]
    for _ in range(5000 * THOROUGHNESS):
        body = bytearray(json.dumps(FULL | {"view": random.randbytes(16).hex()}).encode())
        for _ in range(random.randint(1, 3)):
            at, piece = random.randrange(len(body)), random.choice([*pieces, random.randbytes(1)])
            body[at : at + random.randint(0, 2)] = piece
        body = without_unstorable(bytes(body))
        with suppress(Refused):
            parsed = parse_beacon(body)
            page_hosts(parsed, {})
            rows.append(inbox_row(site.id, parsed, body, time.time() - 60, 1, Device.MOBILE, None))
    deliver(conn, rows)
    drain()
    assert column(conn, "error", "set_aside") == []
    assert len(column(conn, "id", "views")) == len(rows) > 100


@pytest.mark.parametrize(
    ("agent", "touch", "device"),
    [
        (BROWSER, True, Device.DESKTOP),
        (BROWSER.replace("Chrome", "HeadlessChrome"), False, None),
        ("Mozilla/5.0 (compatible; GPTBot/1.2)", False, None),
        ("", False, None),
        (
            "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1) Mobile/15E148 [FBAN/FBIOS]",
            True,
            Device.MOBILE,
        ),
        ("Mozilla/5.0 (Linux; Android 13; CUBOT X70) Chrome/130.0 Mobile", True, Device.MOBILE),
        ("Mozilla/5.0 (Linux; Android 14; SM-X710) Chrome/130.0 Safari/537", True, Device.TABLET),
        ("Mozilla/5.0 (Macintosh; Intel Mac OS X) Version/18.1 Safari/605", True, Device.TABLET),
        ("Mozilla/5.0 (Macintosh; Intel Mac OS X) Version/18.1 Safari/605", False, Device.DESKTOP),
    ],
)
def test_devices_and_bots(agent, touch, device):
    assert device_of(agent.encode(), touch) is device


def test_the_tracker_is_compressed_and_cacheable(post):
    reply = post.client.get("/rg.js")
    assert (reply.headers["content-encoding"], "readgauge" in reply.text) == ("gzip", True)
    assert "max-age" in reply.headers["cache-control"]
    again = post.client.get("/rg.js", headers={"if-none-match": reply.headers["etag"]})
    assert again.status_code == 304
