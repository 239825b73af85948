"""Bad and odd requests, exports and patterns, on one site with a history."""

import csv
import io
import json
from collections import Counter
from random import Random

import pyarrow.parquet
import pytest
from pytest import approx

from app.base.database import connect, transaction
from app.reports import exports, view_export
from app.reports.query import Query
from app.reports.sampling import sample_traces
from app.reports.selection import select
from tests.app.reports.plain import chosen, figures, names, random_query, rated
from tests.processes import wait_for

PATHS = [
    *(f"/reports/{name}" for name in ("totals", "series", "readers", "breakdown", "articles")),
    *(f"/reports/{name}" for name in ("tags", "levels", "attention", "media", "patterns", "today")),
    "/reports/live",
    *(f"/articles/a0/{name}" for name in ("engagement", "paragraphs", "first-day", "live")),
    *(f"/exports/{name}" for name in ("articles", "views", "authors")),
]


@pytest.mark.parametrize(
    ("url", "named"),
    [
        ("totals?from=2026-02-30", "from"),
        ("totals?to=1774000000", "to"),
        ("totals?from=03/04/2026", "from"),
        ("totals?from=2026-03-02&to=2026-03-01", "from"),
        ("totals?published_from=2026-03-02&published_to=2026-03-01", "published_from"),
        ("totals?device=watch", "device"),
        ("totals?source=rumour", "source"),
        ("totals?country=GBR", "country"),
        ("totals?article=none", "article"),
        ("totals?devise=mobile", "devise"),
        ("totals?" + "tag=a&" * 101, "tag"),
        ("totals?compare=true", "compare"),
        ("totals?compare=true&from=0001-01-01", "from"),
        ("series?interval=week", "interval"),
        ("series?interval=hour&from=2020-01-01", "interval"),
        ("breakdown?by=weather", "by"),
        ("articles?sort=title", "sort"),
        ("articles?limit=0", "limit"),
        ("authors?limit=1001", "limit"),
        ("articles?cursor=-1", "cursor"),
        ("breakdown?cursor=next", "cursor"),
        ("articles?cursor=WyJhIl0=", "cursor"),
        ("live?source=rumour", "source"),
    ],
    ids=lambda value: value[:50],
)
def test_a_refusal_names_its_cause(london, url, named):
    reply = london.client.get(f"/reports/{url}")
    assert reply.status_code == 422
    assert named in reply.text


@pytest.mark.parametrize(
    "query",
    [
        "from=0001-01-01&to=9999-12-31&published_from=0001-01-01&published_to=9999-12-31",
        "from=9999-12-31&device=&site=news.example",
        "to=0001-01-01",
        "campaign=%00'%22;--%25&segment=%00&section=%7B&first_24_hours=1",
    ],
)
def test_odd_but_valid_queries_are_answered(london, query):
    for path in PATHS:
        assert london.client.get(f"{path}?{query}").status_code == 200, path


def read(content, file_format):
    if file_format == "parquet":
        return pyarrow.parquet.ParquetFile(io.BytesIO(content)).read().to_pylist()
    if file_format == "jsonl":
        return list(map(json.loads, content.splitlines()))
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize("file_format", ["csv", "jsonl", "parquet"])
def test_exports_hold_what_was_sent(london, monkeypatch, file_format):
    def download(name):
        reply = london.client.get(f"/exports/{name}", params=query | {"format": file_format})
        assert f"{name}.{file_format}" in reply.headers["content-disposition"]
        return read(reply.content, file_format)

    monkeypatch.setattr(view_export, "BATCH_ROWS", 30)
    monkeypatch.setattr(exports, "BATCH_ROWS", 4)
    as_text = "'=sum(1)" if file_format == "csv" else "=sum(1)"
    for query in ({}, random_query(Random(file_format), london)):
        views = sorted(chosen(london, query), key=lambda view: (view.at, view.beacon["view"]))
        assert [
            (
                row["view"],
                row["article"] or None,
                row["campaign"] or None,
                float(row["dwell_seconds"]),
            )
            for row in download("views")
        ] == [
            (
                view.beacon["view"],
                view.article,
                as_text if view.campaign == "=sum(1)" else view.campaign,
                view.measured["dwell_seconds"],
            )
            for view in views
        ]
        for dimension, column in (("article", "id"), ("tag", "name")):
            rows = download(f"{dimension}s")
            for row in rows:
                own = [view for view in views if row[column] in names(london, view, dimension)]
                expected = figures(london, own, query)
                assert int(row["views"]) == expected["views"]
                if expected["views"]:
                    assert float(row["read_rate"]) == expected["read_rate"]["share"]
                    assert float(row["dwell_seconds"]) == expected["dwell_seconds"]
            assert sum(int(row["views"]) for row in rows) == sum(
                len(names(london, view, dimension)) for view in rated(views, query)
            )


@pytest.mark.parametrize(("listed", "search"), [("articles", "storm"), ("tags", "t")])
def test_an_export_with_a_sort_or_a_search_is_that_ranking(london, monkeypatch, listed, search):
    monkeypatch.setattr(exports, "BATCH_ROWS", 4)
    for query in ({"sort": "dwell"}, {"order": "asc"}, {"search": search}):
        rows = read(london.client.get(f"/exports/{listed}", params=query).content, "csv")
        ranking = london.get(f"/reports/{listed}", query)["rows"]
        assert len(rows) > 1
        assert [row.get("name") or row["id"] for row in rows] == [
            row.get("name") or row["article"]["id"] for row in ranking
        ]


def test_an_export_reads_a_batch_at_a_time_and_holds_no_transaction(london, monkeypatch):
    monkeypatch.setattr(view_export, "BATCH_ROWS", 5)
    with transaction() as conn:
        rows = iter(view_export.views_table(conn, london.site, Query()).rows)
    first = next(rows)
    with connect(autocommit=True) as conn:
        waiting = """SELECT FROM pg_stat_activity
                     WHERE datname = current_database() AND state = 'idle in transaction'"""
        wait_for(lambda: conn.execute(waiting).rowcount == 0)
        conn.execute("UPDATE views SET intervals = intervals + 1000")
    assert first[-1] < 1000
    assert sum(row[-1] < 1000 for row in rows) <= 12  # This batch and the next.


def test_a_sample_is_the_lowest_ids_and_says_so(london):
    for filters in ({}, {"device": ["mobile"]}):
        views = sorted(rated(chosen(london, filters), {}), key=lambda view: view.beacon["view"])
        for size in (1, 3, 25):
            with transaction() as conn:
                sample = sample_traces(conn, select(conn, london.site, Query(**filters)), size)
            assert dict(sample.size) == {"views": size, "of_views": len(views)}
            assert Counter((sample.measures.dwell_ms / 1000).tolist()) == approx(
                Counter(view.measured["dwell_seconds"] for view in views[:size])
            )
