import pytest

from app.articles.catalogue import get_article, list_articles
from app.articles.merging import merge_articles
from app.prediction.expectations import surprises
from tests.beacons import BOUNCE, DEEP, beacon, count
from tests.models_core.engagement.simulated import simulate

ALL_READ = {"bounce": 0, "shallow": 0, "deep": 1, "complete": 0, "read_rate": 1, "views": 500}
NONE_READ = ALL_READ | {"bounce": 1, "deep": 0, "read_rate": 0}


def predicted(client, article):
    return client.get(f"/articles/{article}/engagement").json()["predicted"]


def test_an_articles_own_readers_do_not_move_its_prediction(trained, load, run, client):
    article = trained[0]
    before, as_draft = (
        predicted(client, article["id"]),
        client.post("/predict/engagement", json=article),
    )
    load([article | ALL_READ], ["history"])
    run("train", "engagement", "--force")
    after = predicted(client, article["id"])
    assert after["model"]["version"] == 2
    assert after["read_rate"]["mean"] == before["read_rate"]["mean"]
    seen = client.post("/predict/engagement", json=article)
    assert seen.json()["read_rate"]["mean"] > as_draft.json()["read_rate"]["mean"]


def test_an_edited_article_is_predicted_anew_and_still_without_its_readers(
    trained, load, run, client
):
    article = trained[0]

    def read_rate_as(**edit):
        content = {name: article[name] for name in ("title", "html")} | edit
        client.put(f"/articles/{article['id']}", json=content).raise_for_status()
        return predicted(client, article["id"])["read_rate"]["mean"]

    before, longer = read_rate_as(), article["html"] * 3
    assert read_rate_as(html=article["html"] + "<p>1</p>") == pytest.approx(before, abs=0.01)
    assert read_rate_as(title="science1") != before
    edited = read_rate_as(html=longer)
    assert edited < before - 0.05
    assert read_rate_as() == before
    load([article | ALL_READ], ["history"])
    run("train", "engagement", "--force")
    assert read_rate_as(html=longer) == edited


def test_a_new_article_is_predicted_once_its_text_is_known(trained, site, client):
    count(site, *(beacon(BOUNCE, id="new") for _ in range(40)))
    assert predicted(client, "new") is None
    draft = {key: simulate(1, seed=5)[0][key] for key in ("title", "html")}
    client.put("/articles/new", json=draft)
    expected = client.post("/predict/engagement", json=draft).json()
    assert predicted(client, "new")["levels"] == expected["levels"]


def test_the_verdict_waits_for_enough_views(trained, site, client):
    article = trained[0]["id"]
    count(site, *(beacon(DEEP, id=article) for _ in range(29)))
    assert predicted(client, article)["verdict"] is None
    count(site, beacon(DEEP, id=article))
    assert predicted(client, article)["verdict"] == "better"


def test_surprises_are_the_articles_far_from_their_prediction(trained, load, conn, site):
    load([trained[0] | ALL_READ, trained[1] | NONE_READ, trained[2] | ALL_READ | {"views": 6}])
    found = surprises(conn, site, [a.key for a in list_articles(conn, site).articles])
    verdicts = {surprise.article.id: surprise.verdict for surprise in found}
    assert [verdicts.get(row["id"]) for row in trained[:3]] == ["better", "worse", None]
    assert list(verdicts.values()) == sorted(verdicts.values())
    assert len(found) < 15


def test_a_merged_article_keeps_its_held_out_prediction(trained, client, conn, site):
    before = predicted(client, trained[0]["id"])
    client.put("/articles/copy", json={"html": trained[0]["html"]})
    merge_articles(
        conn, site, *(get_article(conn, site, n).key for n in ("copy", trained[0]["id"]))
    )
    assert predicted(client, "copy") == before


def test_without_a_model_the_figures_stand_alone(site, client):
    count(site, beacon(DEEP, id="a"), beacon(BOUNCE, id="a"), beacon(DEEP, id="a", paywall=1))

    def reply(**query):
        return client.get("/articles/a/engagement", params=query)

    figures = reply().json()
    assert (figures["views"], figures["read_rate"], figures["predicted"]) == (2, 0.5, None)
    assert reply(include_paywalled=True).json()["read_rate"] == pytest.approx(2 / 3)
    assert reply(to="2001-01-01").json()["views"] == 0
    assert reply(device="mobile").json()["views"] == 0
    assert reply(to="soon").status_code == 422
    assert client.get("/articles/b/engagement").status_code == 404
