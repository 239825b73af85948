import threading
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from psycopg.conninfo import make_conninfo

from app.accounts.sites import add_site
from app.accounts.snippet import snippet
from app.collect.intake import Intake
from app.collect.refusals import Outcome
from app.operations import doctor
from tests.beacons import beacon, receive
from tests.conftest import environment


def complaints(*pages):
    findings = [finding for finding in doctor.examine(pages) if finding.verdict != "ok"]
    return {finding.subject: f"{finding.verdict} {finding.text}" for finding in findings}


def note(conn, site_id, outcome, detail="", host=""):
    intake = Intake()
    intake.count(site_id, outcome, detail, host)
    intake.save(conn)


@pytest.fixture
def healthy(conn, site, monkeypatch):
    monkeypatch.setattr(doctor, "LOW_DISK_BYTES", 1)
    # Servers for tests often trade safety for speed.
    monkeypatch.setattr(doctor, "HARMFUL_SETTINGS", doctor.HARMFUL_SETTINGS[-1:])
    conn.execute("INSERT INTO procrastinate_workers (last_heartbeat) VALUES ('infinity')")
    note(conn, site.id, Outcome.ACCEPTED)


@pytest.fixture
def pages(tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def test_a_healthy_installation(healthy, command):
    lines = command("doctor").splitlines()
    assert all(line.startswith("ok ") for line in lines)
    subjects = [line.split()[1].strip(":") for line in lines]
    assert subjects == ["disk", "database", "migrations", "workers", "lag", "proxy", "snippet"]


def test_each_fault_comes_with_what_to_do(healthy, conn, site, command, monkeypatch):
    conn.execute("DELETE FROM procrastinate_workers")
    receive(site, beacon(), at=datetime.now(UTC) - timedelta(minutes=5))
    quiet = add_site(conn, "quiet.example")
    note(conn, site.id, Outcome.UNREGISTERED_HOST, host="live.news.example")
    note(conn, site.id, Outcome.UNTRUSTED_PROXY, "Not in READGAUGE_TRUSTED_PROXIES.")
    note(conn, 0, Outcome.UNKNOWN_SITE, host="nwes.example")
    conn.execute(f"ALTER DATABASE {conn.info.dbname} SET default_transaction_read_only = on")
    monkeypatch.setattr(doctor, "LOW_DISK_BYTES", 1e18)

    said = complaints()
    assert "Make room" in said["disk"]
    assert said["database"].startswith("FAULT Nothing can be stored")
    assert "readgauge worker" in said["workers"]
    assert said["lag"].startswith("FAULT") and "1 beacons" in said["lag"]
    assert "READGAUGE_TRUSTED_PROXIES" in said["proxy"]
    assert "live.news.example" in said["snippet of news.example"]
    assert snippet(quiet) in said["snippet of quiet.example"]
    assert "nwes.example" in said["snippet"]
    with pytest.raises(SystemExit) as stop:
        command("doctor")
    assert stop.value.code == 1


def test_it_migrates_nothing_and_survives_a_wrong_database(healthy, conn, database):
    for revision, expected in (("0002", "is behind"), ("9999", "newer release")):
        conn.execute("UPDATE alembic_version SET version_num = %s", [revision])
        assert expected in complaints()["migrations"]
    with environment(DATABASE_URL=make_conninfo(database, dbname="absent")):
        assert "Check DATABASE_URL" in complaints()["database"]


def test_it_looks_at_pages_and_at_the_public_url(healthy, conn, pages, tmp_path, configure):
    configure(fetch_private="127.0.0.1", public_url=pages)
    site = add_site(conn, "127.0.0.1")
    wrong = '<script src="/rg.js" data-site="nwes.example"></script>'
    bodies = {"good": snippet(site), "bare": "", "wrong": wrong}
    for name, body in bodies.items():
        (tmp_path / f"{name}.html").write_text(f"<p>News</p>{body}")
    said = complaints(*(f"{pages}/{name}.html" for name in [*bodies, "absent"]))
    assert f"snippet on {pages}/good.html" not in said
    assert "has none" in said[f"snippet on {pages}/bare.html"]
    assert "'nwes.example'" in said[f"snippet on {pages}/wrong.html"]
    assert "404" in said[f"snippet on {pages}/absent.html"]
    assert "rg.js does not load" in said["proxy"]
    (tmp_path / "rg.js").touch()
    assert "proxy" not in complaints()
