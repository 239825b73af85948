"""A model trained on simulated readers, whose interest in each link is known."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from app.accounts.sites import get_site
from app.base.database import transaction
from app.links.corpus import load_corpus
from app.links.printing import evaluation_text
from models_core.links.evaluation import evaluate


def in_reading_order(client, story):
    links = client.get(f"/articles/{story.record.id}/links").json()["links"]
    assert [link["score"] for link in links] == sorted((x["score"] for x in links), reverse=True)
    return sorted(links, key=lambda link: link["paragraph"])


def agreement(client, stories, field):
    rows = [[link[field] for link in in_reading_order(client, story)] for story in stories]
    return np.mean([spearmanr(row, s.interest)[0] for row, s in zip(rows, stories, strict=True)])


def predict(client, **draft):
    reply = client.post("/predict/links", json=draft)
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_scores_recover_the_true_interest_better_than_raw_clicks(trained):
    client, stories = trained
    raw, scored = (agreement(client, stories[:25], field) for field in ("clicks", "score"))
    assert scored > raw + 0.2


def test_articles_without_readers_are_ranked(trained):
    client, stories = trained
    assert agreement(client, stories[-10:], "score") > 0.5


def test_a_draft_is_ranked_as_its_article_is(trained):
    client, stories = trained
    record = stories[-1].record
    draft = predict(client, **record.model_dump(include={"url", "title", "section", "html"}))
    stored = client.get(f"/articles/{record.id}/links").json()
    assert draft["model"]["version"] == 1
    assert [(link["target"], link["score"]) for link in draft["links"]] == [
        (link["target"], pytest.approx(link["score"])) for link in stored["links"]
    ]


def test_names_are_suggested_though_no_headline_is_quoted(trained):
    client, stories = trained
    first, second, linked = (story.name for story in stories[:3])
    html = (
        f'<p title="{first}">The harbour1 &amp; harbour2 of <a href="/news/story-2">{first}</a>. '
        f"{linked} met {second} and {first}, then {first} again.</p>"
    )
    suggestions = predict(client, html=html)["suggestions"]
    assert {row["target"]: (row["text"], row["start"]) for row in suggestions} == {
        "s0": (first, html.index(f"{first}, then")),
        "s1": (second, html.index(second)),
    }
    assert all(html[row["start"] : row["end"]] == row["text"] for row in suggestions)
    assert len(predict(client, html=html, limit=1)["suggestions"]) == 1
    own = predict(client, html=html, url=stories[0].record.url)["suggestions"]
    assert [row["target"] for row in own] == ["s1"]


def test_a_draft_with_nothing_known_in_it_gets_no_suggestion(trained):
    html = '<p><a href="https://a.example/">Zzz</a><a href="https://b.example/"><img></a></p>'
    reply = predict(trained[0], html=html)
    assert (len(reply["links"]), reply["suggestions"]) == (2, [])
    assert sum(link["score"] for link in reply["links"]) == pytest.approx(1)


def test_the_evaluation_finds_the_planted_signal(trained):
    with transaction() as conn:
        result = evaluate(*load_corpus(conn, get_site(conn, "news.example")))
    served = result.served
    assert served.pages == served.head.pages + served.torso.pages + served.tail.pages
    assert served.ndcg[10] > result.baselines["first_links"].ndcg[10] + 0.05
    assert result.naive_bayes["pull"].p_value < 0.05
    assert result.suggestions["title_matching"].all.links == 0
    assert result.suggestions["served"].all.links > 0.9
    assert f"{served.ndcg[1]:.3f}" in evaluation_text(result)


def test_an_article_added_after_training_is_a_target_at_once(trained):
    client, stories = trained
    draft = {"text": "The harbour3 board heard Nadia Quorn on the harbour4 plan."}
    assert predict(client, **draft)["suggestions"] == []
    new = {"url": "/news/new-story", "title": "Nadia Quorn takes over", "section": "harbour"}
    client.put("/articles/new", json=new | {"text": "Nadia Quorn ran harbour3 and harbour9."})
    [suggestion] = predict(client, **draft)["suggestions"]
    assert (suggestion["target"], suggestion["text"]) == ("new", "Nadia Quorn")

    html = stories[0].record.html + '<p><a href="/news/new-story">Quorn</a></p>'
    client.put("/articles/newer", json={"html": html})
    links = client.get("/articles/newer/links").json()["links"]
    assert {link["target"] for link in links} == {"new", *(f"s{n}" for n in stories[0].links)}


def test_a_headline_that_changed_after_training_is_matched_as_it_is_now(trained):
    client, stories = trained
    record, draft = stories[7].record, {"text": "Ida Brandt said why he left the football."}

    def suggested(title):
        client.put(f"/articles/{record.id}", json={"title": title}).raise_for_status()
        return {row["target"]: row["text"] for row in predict(client, **draft)["suggestions"]}

    assert suggested("Ida Brandt")[record.id] == "Ida Brandt"
    assert record.id not in suggested(record.title)
