"""What every kind of import promises."""

import gzip

import pytest

from app.accounts.sites import add_site
from app.base.database import transaction
from app.transfer.kinds import import_kinds
from tests.beacons import BOUNCE, DEEP, beacon, count

SAMPLES = {
    "articles": "id,url,title,text,published\na,/a,A,One line.,2024-03-14\nb,,B,Two.,2024-03-15\n",
    "history": "article,views,read_rate\na,10,0.5\nb,20,0.25\n",
    "readings": "reader,article,quality,dwell_seconds\nr,a,low,5\nr,b,high,6\n",
    "labels": "article,rater,title_persuasion\na,x,1\nb,x,2\n",
    "link-clicks": "source,target,clicks\na,b,3\nb,a,4\n",
}


def everything(conn):
    tables = conn.execute(
        """SELECT tablename FROM pg_tables WHERE schemaname = current_schema()
           AND tablename !~ '^(procrastinate|tokens)'"""
    ).fetchall()
    return {
        name: conn.execute(f"SELECT t::text FROM {name} t ORDER BY 1").fetchall()
        for (name,) in tables
    }


@pytest.mark.parametrize("kind", sorted(import_kinds()))
def test_a_dry_run_a_failure_and_a_repeat_change_nothing(conn, client, kind):
    def send(text, **options):
        return client.post(f"/imports/{kind}", content=gzip.compress(text.encode()), params=options)

    sample, empty = SAMPLES[kind], everything(conn)
    assert send(sample, dry_run=True).json()["rows"] == 2
    last_column = sample.splitlines()[0].rpartition(",")[2]
    assert f"Row 3, column {last_column}" in send(sample.rstrip() + "?").json()["detail"]
    assert everything(conn) == empty
    send(sample)
    once = everything(conn)
    assert once != empty
    assert send(sample).json()["rows"] == 2
    assert everything(conn) == once


@pytest.mark.parametrize("file_format", ["csv", "jsonl", "parquet"])
def test_exported_articles_import_as_articles_and_history(
    conn, site, client, client_as, file_format
):
    story = {"url": "https://news.example/a1", "title": "=1, or 2", "text": "One.\n\nTwo."}
    story |= {"authors": ["Lee, Al", "Jo"], "tags": ["x"], "published": "2024-03-14T09:30:00Z"}
    count(site, *(beacon(stops, id="a") for stops in (DEEP, DEEP, DEEP, BOUNCE)))
    client.put("/articles/a", json=story).raise_for_status()
    client.put("/articles/unread", json={"title": "Unread"}).raise_for_status()
    content = client.get("/exports/articles", params={"format": file_format, "text": True}).content
    with transaction() as writing:
        elsewhere = add_site(writing, "other.example")
    other = client_as(elsewhere, "admin")
    for kind in ("articles", "history"):
        reply = other.post(f"/imports/{kind}", content=content)
        assert reply.json().get("rows") == 2, reply.text
    ours, theirs = (owner.get("/articles/a").json() for owner in (client, other))
    for name in ("url", "title", "authors", "tags", "published", "paragraphs"):
        assert ours[name] == theirs[name]
    history = conn.execute("SELECT views, bounce, read_rate FROM article_history WHERE views > 0")
    assert history.fetchall() == [(4, 0.25, 0.75)]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"id;views;dwell\na;3;1.234", "decimal=point or decimal=comma"),
        ("id,views\né,3".encode("cp1252"), "encoding=cp1252"),
    ],
)
def test_an_upload_is_told_of_parameters_and_not_of_flags(client, content, advice):
    assert advice in client.post("/imports/history", content=content).json()["detail"]
