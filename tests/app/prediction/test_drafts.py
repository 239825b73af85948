import json
import subprocess
import sys

import numpy as np
import pytest

from app.accounts.sites import add_site
from tests.models_core.engagement.simulated import simulate, write

JSON = {"Content-Type": "application/json"}


def text_on(subject, words=120):
    return write(subject, words, np.random.default_rng(7))


def predict(client, **draft):
    reply = client.post("/predict/engagement", content=json.dumps(draft), headers=JSON)
    assert reply.status_code == 200, reply.text
    return reply.json()


def effects(prediction):
    return {reason["cause"]: reason["effect"] for reason in prediction["reasons"]}


def test_a_draft_gets_shares_topics_reasons_and_similar_articles(trained, client_as, site):
    viewer = client_as(site, "viewer")
    good = predict(viewer, title="A find", text=text_on("science", 60))
    poor = predict(viewer, html=f"<video></video><p>{text_on('gossip', 250)}</p>")

    assert sum(level["share"] for level in good["levels"].values()) == pytest.approx(1)
    assert poor["read_rate"]["interval"][1] < good["read_rate"]["interval"][0]
    assert good["topics"][0]["words"][0].startswith("science")
    assert "science" in good["similar"][0]["title"]
    assert effects(good)["length"] > 0 > effects(poor)["length"]
    assert effects(good)["topic"] > 0 > effects(poor)["topic"]
    assert effects(poor)["media"] < 0
    assert "media" not in effects(good)
    assert any(reason["text"].startswith("Its length (250 words; ") for reason in poor["reasons"])
    assert good["warnings"] == []
    assert predict(viewer, **trained[3])["similar"][0]["id"] == trained[3]["id"]


def test_a_word_that_tells_in_a_headline_is_learnt_and_named(load, run, client):
    rows = [{k: row[k] for k in ("id", "title", "text", "views")} for row in simulate(60, 40)]
    for number, row in enumerate(rows):
        row["title"] += " live" if number % 3 == 0 else " today"[: 2 + number % 5]
        row["text"] += " live"
        row["read_rate"] = (0.2 if number % 3 == 0 else 0.6) + number % 7 / 100
    load(rows)
    run("train", "engagement")
    live, plain = (
        predict(client, title=title, text=text_on("sport", 40) + " live")
        for title in ("Live: word1", "Now: word1")
    )
    assert live["read_rate"]["mean"] == pytest.approx(0.23, abs=0.05)
    assert plain["read_rate"]["mean"] == pytest.approx(0.63, abs=0.05)
    assert live["reasons"][0]["text"].startswith("Its wording (“live” in the headline) lowers")


def test_odd_drafts_get_a_warning_or_a_clear_refusal(trained, client):
    foreign = predict(client, title="\0", text="भारत की राजधानी 我们喜欢北京")
    assert (foreign["topics"], foreign["similar"], len(foreign["warnings"])) == ([], [], 2)
    half_a_character = json.dumps({"text": "word1 \ud800"})
    assert client.post(
        "/predict/engagement", content=half_a_character, headers=JSON
    ).is_client_error
    for empty in ({}, {"title": "Only a title"}, {"text": " … "}, {"html": "<img src=a>"}):
        reply = client.post("/predict/engagement", json=empty)
        assert (reply.status_code, "no words" in reply.json()["detail"]) == (422, True)


def test_what_the_site_never_measured_is_null(load, run, client):
    load([{k: row[k] for k in ("id", "text", "views", "dwell_seconds")} for row in simulate(40)])
    run("train", "engagement")
    prediction = predict(client, text=text_on("science"))
    assert prediction["read_rate"] == {"mean": None, "interval": None}
    assert prediction["levels"]["deep"] == {"share": None, "interval": None}
    assert prediction["dwell_seconds"]["mean"] > 0
    assert "second" in prediction["reasons"][0]["text"]
    assert client.get("/topics").json()["measure"] == "dwell_seconds"


def test_with_too_little_data_it_says_how_much_is_missing(load, run, client):
    def refusal():
        reply = client.post("/predict/engagement", json={"text": "A draft"})
        assert (reply.status_code, client.get("/topics").status_code) == (409, 409)
        return reply.json()["detail"]

    assert "has 0, so it needs 30 more" in refusal()
    rows = load(simulate(35), ["history"])
    load(rows[:12], ["articles"])
    assert "needs 18 more. Articles with views but no text: 23" in refusal()
    with pytest.raises(SystemExit, match="needs 18 more"):
        run("train", "engagement")
    load(rows, ["articles"])
    assert "readgauge train engagement --site news.example" in refusal()


def test_a_site_never_predicts_from_anothers_model(trained, conn, client_as):
    other = client_as(add_site(conn, "other.example"), "admin")
    assert other.post("/predict/engagement", json={"text": "A draft"}).status_code == 409


def test_topics_show_what_is_read_deeply_and_seldom_written(load, run, client):
    load(simulate(59))
    run("train", "engagement")
    best, *_, worst = topics = client.get("/topics").json()["topics"]
    assert sum(topic["share"] for topic in topics) == pytest.approx(1)
    assert best["profile"]["read_rate"] > worst["profile"]["read_rate"] + 0.15
    assert best["standing"] == "read_deeply_seldom_written"
    assert worst["standing"] == "often_written_little_read"
    assert worst["words"][0].startswith("gossip")


def test_predicting_needs_no_scikit_learn(trained):
    script = """
import sys
from app.accounts.command_site import open_site
from app.prediction import drafts, routes
assert "scipy" not in sys.modules
with open_site("news.example") as (conn, site):
    drafts.predict_draft(conn, site, drafts.DraftText(text="science1"))
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
