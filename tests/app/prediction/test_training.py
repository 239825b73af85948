import json

import numpy as np

from models_core.engagement.targets import TARGETS
from tests.models_core.engagement.simulated import simulate


def version_in_service(client):
    return client.post("/predict/engagement", json={"text": "word1"}).json()["model"]["version"]


def test_evaluation_gives_the_figures_of_what_training_serves(load, run):
    load(simulate(60))
    evaluation = json.loads(run("evaluate", "engagement", "--json"))
    assert evaluation["served"] == json.loads(run("train", "engagement", "--json"))["scores"]
    assert list(evaluation["served"]) == list(TARGETS)
    by_set = {name: row["read_rate"]["pearson"] for name, row in evaluation["feature_sets"].items()}
    assert by_set["Length"] < by_set["Length + Media"] < by_set["Length + Media + TUNE (T=10)"]
    assert evaluation["by_time"]["served"]["deep"]["articles"] == 12


def test_read_rates_of_real_posts(real_data, run):
    for kind in ("articles", "history"):
        run("import", kind, real_data / "blog_reads.jsonl.gz")
    score = json.loads(run("train", "engagement", "--json"))["scores"]["read_rate"]
    assert score["pearson"] >= 0.79
    assert 0.85 <= score["coverage"] <= 0.95


def test_the_split_by_time_follows_publication_and_not_the_file(load, run):
    rows = [{k: row[k] for k in ("id", "text", "views", "read_rate")} for row in simulate(50, 40)]
    newest = [r | {"published": "2025-01-01", "read_rate": 1 - r["read_rate"]} for r in rows[:10]]
    load(newest + [row | {"published": "2024-01-01"} for row in rows[10:]])
    by_time = run("evaluate", "engagement").partition("newest fifth")[2]
    (served,) = (line for line in by_time.splitlines() if line.startswith("Served model"))
    assert float(served.split()[-1]) < -0.3
    assert "Bounce" not in by_time


def test_a_model_trained_on_more_of_the_same_takes_over(trained, load, run, client):
    assert version_in_service(client) == 1
    assert "is in service" in run("train", "engagement")
    load(simulate(60, seed=1))
    run("train", "engagement")
    assert version_in_service(client) == 3


def test_a_model_takes_over_when_readers_change(trained, load, run, client):
    load(
        [row | {"bounce": None, "deep": None, "read_rate": 1 - row["read_rate"]} for row in trained]
    )
    run("train", "engagement")
    assert version_in_service(client) == 2


def test_a_worse_model_stays_out_unless_forced(trained, load, run, client):
    load([row | {"views": 0} for row in trained[32:]], ["history"])
    assert "not put in service. On the same articles" in run("train", "engagement")
    assert version_in_service(client) == 1
    assert [m["in_service"] for m in client.get("/models").json()["models"]] == [False, True]
    run("train", "engagement", "--force")
    assert version_in_service(client) == 3


def test_scrambled_figures_do_not_unseat_a_model(trained, load, run, client):
    ids = np.random.default_rng(0).permutation([row["id"] for row in trained])
    load([row | {"id": id} for row, id in zip(trained, ids, strict=True)], ["history"])
    assert "no link between the texts and their figures" in run("train", "engagement")
    assert version_in_service(client) == 1


def test_skill_in_one_measure_alone_is_worth_keeping(load, run):
    rows, others = simulate(60, 40), simulate(60, 40, seed=1)
    noise = [
        row | {name: other[name] for name in TARGETS}
        for row, other in zip(rows, others, strict=True)
    ]
    load([row | {"dwell_seconds": len(row["text"]) / 5} for row in noise])
    run("train", "engagement")
    load(noise, ["history"])
    assert "no link between the texts and their figures" in run("train", "engagement")


def test_the_worker_trains_in_the_background_and_says_how_it_went(load, client, run_jobs):
    def train():
        (queued,) = client.post("/models/engagement/train").json()["trainings"]
        assert queued["state"] == "queued"
        run_jobs()
        return {t["kind"]: t for t in client.get("/models").json()["trainings"]}["engagement"]

    outcome = train()
    assert (outcome["state"], "needs 30 more" in outcome["message"]) == ("not_enough_data", True)
    load(simulate(40))
    assert train()["state"] == "done"
    assert version_in_service(client) == 1


def test_only_an_admin_may_ask_for_a_training_of_a_known_kind(client, client_as, site):
    assert client_as(site, "editor").post("/models/engagement/train").status_code == 403
    assert client.post("/models/weather/train").status_code == 404
