from datetime import UTC, datetime, timedelta

import pytest

from app.accounts.sites import add_site
from app.base.database import transaction
from app.quality.imports import ReadingRow, import_readings
from tests.beacons import DEEP, beacon, count

EARLIER = datetime(2026, 3, 2, 12, tzinfo=UTC)


def articles(rows):
    return sorted(row["article"] for row in rows)


def story(name, **fields):
    return beacon(path=f"/{name}", id=name, **fields)


def test_only_readings_are_exported_and_importing_twice_changes_nothing(upload, feedback):
    content = (
        "reader,article,position,clicked,dwell_seconds\n=r,a,1,1,5\n=r,b,2,0,\ns,c,3,,\ns,d,,,"
    )
    upload("readings", content)
    rows = feedback()
    assert articles(rows) == ["a", "d"]
    assert {row["reader"] for row in rows} == {"'=r", "s"}
    upload("readings", content)
    assert feedback() == rows
    assert feedback("--since", rows[-1]["cursor"]) == []


def test_continuing_loses_no_late_revised_or_backdated_row(site, upload, feedback):
    resumed = story("resumed")
    count(site, story("first"), resumed)
    count(site, story("clicked"), at=EARLIER + timedelta(seconds=5))
    cursor = feedback()[-1]["cursor"]
    count(site, story("late"), at=EARLIER)
    count(site, resumed | {"seq": 2})
    count(site, beacon(path="/", kind="page", teasers=[["/clicked", 1, 900, 1]]), at=EARLIER)
    upload("readings", "reader,article,time\nr,backdated,2020-01-01")
    rows = feedback("--since", cursor)
    assert articles(rows) == ["backdated", "clicked", "late", "resumed"]
    assert feedback("--since", rows[-1]["cursor"]) == []


def test_a_row_that_commits_after_the_export_is_in_the_next(site, feedback):
    count(site, story("first"))
    with transaction() as conn:
        import_readings(conn, site, [ReadingRow(reader="r", article="slow")])
        count(site, story("second"))
        rows = feedback()
    assert articles(rows) == ["first", "second"]
    assert "slow" in articles(feedback("--since", rows[-1]["cursor"]))


def test_since_a_time(site, upload, feedback):
    upload("readings", "reader,article,time\nr,old,2026-01-01\nr,new,2026-01-09")
    count(site, story("tracked"))
    assert articles(feedback("--since", "2026-01-05")) == ["new", "tracked"]
    assert feedback("--since", "2099-01-01") == []
    with pytest.raises(SystemExit, match="neither the cursor"):
        feedback("--since", "yesterday")


def test_batches_do_not_change_a_probability(study, site, command, feedback, monkeypatch):
    monkeypatch.setattr("app.quality.training.MAX_SHUFFLES", 1)
    command("train", "quality", "--site", site.domain)

    def likes():
        return sorted((row["reading"], row["like_probability"]) for row in feedback())

    whole = likes()
    monkeypatch.setattr("app.quality.feedback.BATCH_READINGS", 25)
    assert likes() == whole
    assert len(whole) == study.clicked.sum()


@pytest.mark.parametrize("file_format", ["csv", "jsonl", "parquet"])
def test_an_export_can_be_imported(site, client, client_as, upload, file_format):
    def figures(owner):
        lines = owner.get("/exports/feedback").text.splitlines()
        return sorted(line.split(",")[1:16] for line in lines)

    count(site, story("a", answers={"after_read": 4}))
    count(site, story("b"), reader=None)
    upload("readings", "reader,article,list,time,reading_ratio\n-r,c,x,2026-01-01,1.234")
    before = figures(client)
    exported = client.get("/exports/feedback", params={"format": file_format}).content
    with transaction() as conn:
        elsewhere = add_site(conn, "other.example")
    other = client_as(elsewhere, "admin")
    assert other.post("/imports/readings", content=exported).json()["stored"] == 3
    upload("readings", exported)
    assert figures(other) == figures(client) == before


@pytest.mark.parametrize("export", ["views", "feedback"])
def test_another_site_imports_the_readings_of_an_export(site, command, client_as, export):
    home = beacon(path="/", paragraph_count=0, kind="page", hashes="")
    count(site, home, beacon(DEEP, id="a"), beacon(DEEP, id="a", paywall=1))
    count(site, beacon(DEEP, id="a"), reader=None)
    content = command("export", export, "--site", site.domain)
    with transaction() as conn:
        elsewhere = add_site(conn, "other.example")
    for target, stored in ((site, 0), (elsewhere, 2)):
        reply = client_as(target, "admin").post("/imports/readings", content=content)
        assert reply.json().get("stored") == stored, reply.text
