import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from tests.app.quality.study import simulated_study
from tests.beacons import BOUNCE, DEEP, beacon, count

SITE = ("--site", "news.example")


def test_without_data_it_says_how_to_get_it(site, command, get):
    count(site, beacon(id="a"))
    for verb in ("train", "evaluate"):
        with pytest.raises(SystemExit, match=r"data-survey.*import readings.*import labels"):
            command(verb, "quality", *SITE)
    quality = get("/articles/a/quality")
    assert quality["probability"] is quality["interval"] is quality["model"] is None
    assert "readgauge train quality" in quality["notices"][0]


def test_a_model_from_imports_holds_on_new_data_and_says_it_is_unconfirmed(
    study, command, get, upload, feedback
):
    assert "own readers have not confirmed it" in command("train", "quality", *SITE)
    other = simulated_study(seed=1).query("clicked == 1")
    other = other.assign(reader=other.reader + 100, article="new-" + other.article)
    upload("readings", other.drop(columns="quality").to_csv(index=False))
    rows = [row for row in feedback() if row["article"].startswith("new-")]
    liked = [int(row["post_task"]) > 3 for row in rows]
    likes = [float(row["like_probability"]) for row in rows]
    assert roc_auc_score(liked, likes) > 0.8
    assert sum(likes) == pytest.approx(sum(liked), rel=0.15)
    assert {(row["model"], row["confirmed"]) for row in rows} == {("1", "0")}
    low, high = get("/articles/new-s0/quality"), get("/articles/new-s1/quality")
    assert low["probability"] < 0.4 < 0.7 < high["probability"] < high["interval"][1]
    assert low["evidence"]["behaviours"]["reading_ratio"]["push"] < 0
    assert "not confirmed" in low["notices"][0]


def test_labels_alone_give_a_quality_model(study, site, conn, command):
    conn.execute("UPDATE readings SET post_task = NULL, after_read = NULL")
    assert "The like model needs 50 readings" in command("evaluate", "quality", *SITE)
    served = json.loads(command("evaluate", "quality", *SITE, "--json"))["served"]
    assert served["like"] is None
    assert served["quality"]["auc"] > 0.9


def test_the_sites_own_answers_confirm_the_like_model(site, command, feedback):
    for reader in range(12):
        answers = {"after_read": 5}, {"after_read": 2}
        views = [
            beacon(stops, answers=given)
            for stops, given in zip((DEEP, BOUNCE), answers, strict=True)
            for _ in range(3)
        ]
        fresh = [view | {"view": f"{reader:016x}{at:016x}"} for at, view in enumerate(views)]
        count(site, *fresh, beacon(DEEP), reader=reader)
    count(site, beacon(DEEP, paywall=1, answers={"after_read": 1}))
    printed = command("train", "quality", *SITE)
    assert "72 answers" in printed
    assert "not confirmed" not in printed
    *rows, paywalled = feedback()
    assert {(row["dwell_seconds"], float(row["like_probability"]) > 0.5) for row in rows} == {
        ("20.0", True),
        ("4.0", False),
    }
    assert (paywalled["paywalled"], paywalled["like_probability"]) == ("1", "")


def test_the_study_of_lu_et_al(real_data, site, command, get):
    command("import", "readings", real_data / "reading_study.csv", *SITE)
    found = json.loads(command("evaluate", "quality", *SITE, "--json"))

    def ours(figures):
        return [figure["ours"] for figure in figures]

    def column(name):
        return ours(row[name] for row in found["behaviours"].values())[:5]

    assert ours(found["click_rates"].values()) == pytest.approx([0.3628, 0.3140], abs=0.0001)
    assert ours(found["cohens_d"].values()) == pytest.approx([0.32, 0.74, 0.69], abs=0.005)
    assert column("pb") == pytest.approx([0.530, 0.636, 0.643, 0.486, 0.612], abs=0.02)
    assert column("pbq") == pytest.approx([0.637, 0.695, 0.657, 0.646, 0.670], abs=0.02)
    assert column("d_point") == pytest.approx([0.670, 0.674, 0.764, 0.684, 0.667], abs=0.005)
    assert column("d_pair") == pytest.approx([0.585, 0.665, 0.802, 0.622, 0.660], abs=0.005)
    assert found["served"]["like"]["auc"] >= 0.72
    assert found["served"]["quality"]["auc"] >= 0.72
    # The paper's Tables 1, 2 and 3.
    after = get("/quality/preferences")["phases"]["after_read"]
    assert after["correlations"]["quality"] == pytest.approx(0.3292, abs=0.001)
    differences = [row["difference"] for row in after["by_topic_interest"].values()]
    assert differences == pytest.approx([0.427, 0.843, 0.819], abs=0.002)
    previous = get("/quality/clicks")["by_previous_quality"]
    assert previous["low"]["all"]["rate"] == pytest.approx(0.3507, abs=0.0001)


def test_it_holds_on_the_studys_other_lists_imported_later_without_answers(
    real_data, upload, command, feedback
):
    study = pd.read_csv(real_data / "reading_study.csv")
    first, later = study[study.list < 8], study[study.list >= 8]
    upload("readings", first.to_csv(index=False))
    command("train", "quality", *SITE)
    hidden = ["quality", "before_read", "after_read", "post_task"]
    upload("readings", later.drop(columns=hidden).to_csv(index=False))
    rows = pd.DataFrame(feedback())[["reader", "article", "like_probability"]].astype(float)
    rows = later.merge(rows)
    liked = rows.post_task > 3
    assert roc_auc_score(liked, rows.like_probability) > roc_auc_score(
        liked, rows.dwell_seconds >= 30
    )
    # Two standard errors of the difference between the halves' own shares of likes.
    assert rows.like_probability.mean() == pytest.approx(liked.mean(), abs=0.08)
    assert brier_score_loss(liked, rows.like_probability) < liked.var() - 0.01


def test_shuffled_answers_and_labels_teach_nothing(upload, command):
    study, random = simulated_study(readers=40, articles=150), np.random.default_rng(0)
    grades = dict(zip(study.article, random.choice(["low", "high"], len(study)), strict=True))
    study = study.assign(post_task=random.permutation(study.post_task))
    upload("readings", study.assign(quality=study.article.map(grades)).to_csv(index=False))
    served = json.loads(command("evaluate", "quality", *SITE, "--json"))["served"]
    assert served["like"]["auc"] == pytest.approx(0.5, abs=0.04)
    assert served["quality"]["auc"] < 0.6
    assert any("little better than chance" in notice for notice in served["notices"])
