import pytest

from tests.beacons import beacon, count


def test_the_majority_decides_and_a_rater_can_change_their_mind(site, client, get):
    count(site, beacon(id="news/1"))

    def label(**fields):
        return client.put("/articles/news/1/labels", json=fields).json()

    assert label(quality="High", title_persuasion=4)["quality"] == "high"
    assert label(rater="bo", quality=False, title_persuasion=1)["quality"] is None
    verdict = label(rater="cy", quality="low", headline="low", title_persuasion=2)
    assert [verdict[name] for name in ("quality", "headline", "value")] == ["low", "low", None]
    assert verdict["title_persuasion"] == 2
    assert label(rater="cy", quality="high")["headline"] is None
    assert client.delete("/articles/news/1/labels?rater=bo").json()["quality"] == "high"
    assert client.delete("/articles/news/1/labels?rater=bo").status_code == 404
    raters = get("/articles/news/1/labels")["raters"]
    assert [label["rater"] for label in raters] == ["cy", "editor"]


@pytest.mark.parametrize("body", [{"quality": "fine"}, {"title_persuasion": 5}, {"qualty": "low"}])
def test_a_bad_label_is_refused_by_name(site, client, body):
    count(site, beacon(id="a"))
    reply = client.put("/articles/a/labels", json=body)
    assert reply.status_code == 422
    assert next(iter(body)) in reply.json()["detail"]


def test_roles(site, client_as):
    count(site, beacon(id="a"))
    viewer, editor = client_as(site, "viewer"), client_as(site, "editor")
    assert viewer.put("/articles/a/labels", json={"quality": "low"}).status_code == 403
    assert viewer.post("/imports/labels", content="article\na").status_code == 403
    assert editor.post("/imports/labels", content="article\na").status_code == 200
    assert editor.post("/imports/readings", content="reader,article\nr,a").status_code == 403
    assert editor.get("/exports/feedback").status_code == 403
    assert editor.post("/imports/nonsense", content="").status_code == 404


def test_agreement_and_persuasion(upload, get):
    votes = {"a": "111", "b": "110", "c": "000", "d": "000"}
    rows = [
        f"{article};{rater};{vote};{1 if article < 'c' else 3}"
        for article, given in votes.items()
        for rater, vote in enumerate(given)
    ]
    upload("labels", "\n".join(["Article;Rater;Quality;Title persuasion", *rows]))
    upload("readings", "reader,article,perceived_quality\nr,a,5\nr,b,2\nr,c,1\nr,d,3")
    found = get("/quality/labels")
    assert (found["low"], found["high"]) == (2, 2)
    chance = (5 / 12) ** 2 + (7 / 12) ** 2
    assert found["raters"]["quality"]["kappa"] == pytest.approx((5 / 6 - chance) / (1 - chance))
    assert found["raters"]["value"]["kappa"] is None
    assert found["readers"]["perceived_quality"]["agreeing"] == 0.75
    assert (found["title_persuasion"]["low"], found["title_persuasion"]["high"]) == (3, 1)


def test_the_queue(site, upload, get):
    names = ["quiet", "popular", "popular", "split", "once", "mine"]
    count(site, *(beacon(path=f"/{name}", id=name) for name in names))
    upload("labels", "article,rater,quality\nsplit,x,1\nsplit,y,0\nonce,x,1\nmine,me,0")
    queue = get("/quality/queue", rater="me")
    assert [(row["article"]["id"], row["reason"]) for row in queue["articles"]] == [
        ("split", "split"),
        ("popular", "unlabelled"),
        ("quiet", "unlabelled"),
        ("once", "second_opinion"),
    ]
    assert queue["labelled"] == 1


def test_a_failed_import_or_a_dry_run_changes_nothing(site, command, get, tmp_path, monkeypatch):
    monkeypatch.setattr("app.quality.imports.BATCH_ROWS", 2)
    path = tmp_path / "labels.csv"
    path.write_text("article,quality\na,high\nb,low\nc,low\n")
    arguments = ["import", "labels", path, "--site", site.domain]
    assert command(*arguments, "--dry-run") == "Checked 3 rows of labels. Nothing was changed.\n"
    path.write_text(path.read_text() + "d,middling\n")
    with pytest.raises(SystemExit, match="Row 5, column quality: 'middling' should be high or low"):
        command(*arguments)
    assert get("/articles")["articles"] == []
    with pytest.raises(SystemExit, match="cannot be read: No such file"):
        command("import", "labels", tmp_path / "none", "--site", site.domain)
