"""Every report against loops over the views that were sent, and against scipy."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import product
from random import Random
from statistics import fmean, median

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from app.base.database import transaction
from app.reports.cache import list_chunks
from models_core.reading.traces import IMAGE, VIDEO
from tests.app.reports import plain
from tests.app.reports.plain import LEVELS, chosen, figures, mean, rate, rated, without_usual


def grouped(room, views, *dimensions):
    groups = defaultdict(list)
    for view in views:
        for group in product(*(plain.names(room, view, name) for name in dimensions)):
            groups[group].append(view)
    return groups


def every_row(room, path, query, **more):
    rows, cursor = [], ""
    while cursor is not None:
        page = room.get(path, query, cursor=cursor, **more)
        rows, cursor = rows + page["rows"], page["next"]
    assert len(rows) == page["total_rows"]
    return rows


def test_the_history_leaves_every_kind_of_chunk(room):
    with transaction() as conn:
        chunks = list_chunks(conn, room.site.id, room.days[0], room.days[-1])
    kinds = {(chunk.is_settled, chunk.has_summaries) for chunk in chunks}
    assert kinds >= {(True, True), (False, True), (False, False)}


def test_totals(room, queries):
    for query in queries:
        reply = room.get("/reports/totals", query)
        assert without_usual(reply["figures"]) == figures(room, chosen(room, query), query), query


def test_the_period_before(room, queries):
    for query in queries[:3]:
        now = query | {"from": room.days[3], "to": room.days[4]}
        before = chosen(room, query | {"from": room.days[1], "to": room.days[2]})
        totals, series, readers = (
            room.get(f"/reports/{name}", now, compare=True)["previous"]
            for name in ("totals", "series", "readers")
        )
        assert (totals["first"], totals["last"]) == (str(room.days[1]), str(room.days[2]))
        assert without_usual(totals["figures"]) == figures(room, before, query)
        assert sum(point["page_views"] for point in series) == len(before)
        assert 2 * readers["daily_mean"] == len({(v.day, v.reader) for v in before if v.reader})
        for path, dimension, name_of in [
            ("articles", "article", lambda row: row["article"]["id"]),
            ("tags", "tag", lambda row: row["name"]),
            ("breakdown", "source", lambda row: row["group"]["source"]),
        ]:
            groups = grouped(room, before, dimension)
            for row in room.get(f"/reports/{path}", now, compare=True)["rows"]:
                assert without_usual(row["previous"]) == figures(room, groups[name_of(row),], query)


@pytest.mark.parametrize("interval", ["day", "hour"])
def test_series(room, queries, interval):
    for query in queries:
        query = {"from": room.days[0], "to": room.days[-1]} | query
        points = room.get("/reports/series", query, interval=interval)["points"]
        spans = defaultdict(list)
        for view in chosen(room, query):
            local = view.at.astimezone(room.site.zone).replace(minute=0, second=0)
            start = local if interval == "hour" else local.replace(hour=0, fold=0)
            spans[start.timestamp()].append(view)
        for point in points:
            views = spans.pop(datetime.fromisoformat(point.pop("start")).timestamp(), [])
            expected = figures(room, views, query)
            expected |= {name: expected[name]["share"] for name in ("read_rate", "finish_rate")}
            assert point == {name: expected[name] for name in point}, query
        assert not spans


def test_a_day_has_as_many_hours_as_its_clocks(room):
    day = {"from": room.days[2], "to": room.days[2]}
    starts = [p["start"] for p in room.get("/reports/series", day, interval="hour")["points"]]
    hours = {"Europe/London": 23, "America/New_York": 25, "Asia/Calcutta": 24}
    assert len(set(starts)) == len(starts) == hours[room.site.timezone]
    assert starts[0].startswith(f"{room.days[2]}T00:00:00")


def test_daily_readers(room, queries):
    for query in queries:
        seen = {(str(view.day), view.reader) for view in chosen(room, query) if view.reader}
        days = room.get("/reports/readers", {"to": room.days[-1]} | query)["days"]
        assert {each["day"]: each["readers"] for each in days if each["readers"]} == Counter(
            day for day, _ in seen
        )


def test_breakdowns(room, queries):
    random = Random(room.site.timezone)
    dimensions = ["device", "source", "referrer", "campaign", "country", "segment", "kind"]
    for query in queries:
        by = random.sample(dimensions, random.randint(1, 3))
        groups = grouped(room, chosen(room, query), *by)
        rows = every_row(room, "/reports/breakdown", query, by=by, limit=25)
        assert [row["figures"]["page_views"] for row in rows] == sorted(
            map(len, groups.values()), reverse=True
        )
        assert {tuple(row["group"].values()): without_usual(row["figures"]) for row in rows} == {
            group: figures(room, views, query) for group, views in groups.items()
        }, (by, query)


@pytest.mark.parametrize("dimension", ["article", "author", "section", "tag"])
def test_rankings(room, queries, dimension):
    orders = {
        "views": lambda found: found["views"],
        "reading_time": lambda found: found["reading_seconds"],
        **{
            name: lambda found, name=name: (
                min(found["views"], 20),
                round((found[name]["interval"] or [0])[0], 9),
            )
            for name in ("read_rate", "finish_rate")
        },
    }
    for query, sort in zip(queries, [*orders, *orders], strict=False):
        groups = grouped(room, [view for view in chosen(room, query) if view.article], dimension)
        rows = every_row(room, f"/reports/{dimension}s", query, sort=sort, limit=6)
        assert len(rows) == len(groups)
        for row in rows:
            views = groups.pop((row.get("name") or row["article"]["id"],))
            assert without_usual(row["figures"]) == figures(room, views, query), query
            assert row.get("articles", 1) == len({view.article for view in views})
        scores = [orders[sort](row["figures"]) for row in rows]
        assert scores == sorted(scores, reverse=True)


def test_search(room):
    found = room.get("/reports/articles", search="STORY storm")["rows"]
    assert {row["article"]["id"] for row in found} == {
        article.id for article in room.articles.values() if "Storm" in article.title
    }
    assert [row["name"] for row in room.get("/reports/authors", search="JÖR")["rows"]] == ["Björn"]


def test_what_is_usual_is_the_same_in_every_report(room, queries):
    for query in queries[:3]:
        query = {name: value for name, value in query.items() if name != "author"}
        for row in room.get("/reports/authors", query, limit=1)["rows"]:
            of_author = query | {"author": row["name"]}
            parts = [each["figures"] for each in room.get("/reports/articles", of_author)["rows"]]
            expected = sum(part["views"] * (part["read_rate"]["usual"] or 0) for part in parts)
            for whole in (row, room.get("/reports/totals", of_author)):
                usual = whole["figures"]["read_rate"]["usual"] or 0
                assert usual * whole["figures"]["views"] == approx(expected, rel=1e-4)


def test_the_table_of_levels_agrees_with_scipy(room, queries):
    def value(measured, name):
        if name in measured:
            return measured[name]
        whole = sum(measured[f"{region}_seconds"] for region in ("header", "body", "comments"))
        return measured[name.replace("share", "seconds")] / whole

    for query in queries:
        reply = room.get("/reports/levels", query)
        counted = [view.measured for view in rated(chosen(room, query), query)]
        assert +Counter(reply["views"]) == Counter(each["level"] for each in counted)
        assert len(reply["measures"]) == 9
        for name, row in reply["measures"].items():
            groups = [[value(m, name) for m in counted if m["level"] == level] for level in LEVELS]
            for level, values in zip(LEVELS, groups, strict=True):
                error = approx(stats.sem(values), abs=1e-6) if len(values) > 1 else None
                assert row["levels"][level] == {"mean": mean(values), "standard_error": error}
            groups = [values for values in groups if values]
            if len(groups) > 1 and any(np.ptp(values) > 1e-9 for values in groups):
                f, p = stats.f_oneway(*groups)
                assert row["anova"] == {"f": approx(f, rel=1e-3), "p": approx(p, rel=1e-2)}
            else:
                assert row["anova"] is None


def assert_curve(curve, place, values):
    assert curve["views"][place] == len(values)
    assert curve["seconds"][place] == mean(values)
    error = approx(stats.sem(values), abs=1e-6) if len(values) > 1 else None
    assert curve["standard_errors"][place] == error


def test_viewport_time_by_position(room, queries):
    for query in queries:
        reply, views = room.get("/reports/attention", query), rated(chosen(room, query), query)
        assert reply["sample"] == {"views": len(views), "of_views": len(views)}
        for unit, place, level in product(("pixels", "shares"), (0, 7, 23, 49), [None, *LEVELS]):
            curves = reply[unit]
            position = curves["positions"][place]
            values = [
                plain.seconds_at(
                    view, position if unit == "pixels" else round(200 + position * body, 6)
                )
                for view in views
                for _, body in [view.beacon["body"]]
                if level in (None, view.measured["level"])
            ]
            assert_curve(curves["levels"][level] if level else curves["overall"], place, values)


def test_the_effect_of_media_agrees_with_scipy(room, queries):
    def condition(view, top, bottom):
        media = np.reshape(view.beacon["media"], (-1, 3))
        there = {kind for kind, y, height in media if y < bottom and y + height > top}
        return "video" if VIDEO in there else "image" if IMAGE in there else "without"

    for query in queries:
        reply, views = room.get("/reports/media", query), rated(chosen(room, query), query)
        first = defaultdict(list)
        for view in views:
            first[condition(view, 0, 600)].append(plain.seconds_at(view, 300))
        for name in ("without", "image", "video"):
            for place in (1, 3, 10):
                y = reply["positions"][place]
                values = [plain.seconds_at(v, y) for v in views if condition(v, y, y + 1) == name]
                assert_curve(reply[name]["by_position"], place, values)
            screen, seconds = reply[name]["first_screen"], first[name]
            assert (screen["views"], screen["mean_seconds"]) == (len(seconds), mean(seconds))
            if len(seconds) > 1:
                kernel, points = (
                    stats.gaussian_kde(seconds),
                    np.array(reply["first_screen_seconds"]),
                )
                assert screen["density"] == approx(kernel(points) + kernel(-points), abs=1e-6)
            if name != "without" and seconds and first["without"]:
                d, p = stats.ks_2samp(np.round(seconds, 3), np.round(first["without"], 3))
                assert reply[name]["test"] == {"d": approx(d), "p": approx(p)}


def paragraph_seconds(view, index):
    top = 200 + 300 * index
    return sum(
        seconds * max(0, min(bottom, top + 300) - max(y, top)) / 300
        for y, bottom, seconds in view.stops
    )


def of_audience(query):
    kept = ("from", "to", "device", "source", "country", "segment", "campaign", "include_paywalled")
    return {name: value for name, value in query.items() if name in kept}


@pytest.mark.parametrize("article", ["a0", "a1"])
def test_engagement(room, queries, article):
    for query in [*map(of_audience, queries[:4]), {"device": ["mobile", "desktop"]}]:
        reply = room.get(f"/articles/{article}/engagement", query)
        selected = chosen(room, query | {"article": [article]})
        expected, views = figures(room, selected, query), rated(selected, query)
        for name in ("views", "paywalled_views", "levels"):
            assert reply[name] == expected[name]
        for name in plain.MEANS:
            assert reply[name]["mean"] == expected[name]
        assert reply["finish_rate"] == expected["finish_rate"]["share"]
        for name, seconds in reply["region_seconds"].items():
            assert seconds == mean(view.measured[f"{name}_seconds"] for view in views)
        if views:
            middle = median(view.measured["dwell_seconds"] for view in views)
            assert reply["dwell_seconds"]["median"] == approx(middle, rel=0.02)
            assert [paragraph["seconds"] for paragraph in reply["paragraphs"]] == [
                approx(fmean(paragraph_seconds(view, index) for view in views), abs=1e-3)
                for index in range(len(views[0].beacon["paragraphs"]) // 3)
            ]


def test_paragraphs(room, queries):
    def was_read(view, index):
        rows = range(205 + 300 * index, 500 + 300 * index, 10)
        return 2 * sum(round(plain.seconds_at(view, y), 3) > 4 for y in rows) >= len(rows)

    def deepest(view):
        """The middle of the furthest screen that showed some of the text."""
        end = sum(view.beacon["body"])
        return max(min(bottom, end) for top, bottom, _ in view.stops if top < end) - 300

    finish = 200 + 0.9 * 3000 - 300
    for query in map(of_audience, queries[:4]):
        views = rated(chosen(room, query | {"article": ["a6"]}), query)
        reply = room.get("/articles/a6/paragraphs", query)
        assert len(reply["paragraphs"]) == 10
        for index, found in enumerate(map(without_usual, reply["paragraphs"])):
            top = 200 + 300 * index
            seen = [view for view in views if paragraph_seconds(view, index)]
            past = [v for v in views if any(was_read(v, later) for later in range(index + 1, 10))]
            arrived = [view for view in views if top < finish and deepest(view) >= top]
            assert found["reread"] == rate(view.measured["visits"][index] > 1 for view in seen)
            assert found["skipped"] == rate(paragraph_seconds(view, index) < 1 for view in past)
            assert found["left"] == rate(deepest(view) < min(top + 300, finish) for view in arrived)


def test_the_first_day(room, queries):
    def curve(views, name):
        start = room.articles[name].published
        return [
            sum(view.article == name and view.at < start + timedelta(hours=hour) for view in views)
            for hour in range(1, 25)
        ]

    article = max(room.articles.values(), key=lambda article: article.published)
    for query in map(of_audience, queries[:4]):
        query = {name: value for name, value in query.items() if name not in ("from", "to")}
        reply = room.get(f"/articles/{article.id}/first-day", query)
        early = chosen(room, query | {"first_24_hours": True})
        others = {view.article for view in early} - {article.id}
        own, *curves = (curve(rated(early, query), name) for name in [article.id, *others])
        assert [hour["views"] for hour in reply["hours"]] == own
        assert [hour["usual"] for hour in reply["hours"]] == np.median(curves, 0).tolist()
        assert reply["ahead_of"] == mean(other[-1] < own[-1] for other in curves)
        for part, names in (("figures", {article.id}), ("others", others)):
            views = [view for view in early if view.article in names]
            assert without_usual(reply[part]) == figures(room, views, query)
