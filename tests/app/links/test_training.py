"""Training through the command line and the worker, on imported logs."""

import csv
import gzip
import json
from collections import defaultdict

import numpy as np
import pytest

from app.articles.records import ArticleRecord
from app.articles.store import store_articles
from app.base.database import transaction
from app.training.runner import run
from benchmarks.links_site import simulate_stories
from models_core.links.metrics import ndcg


def store(site, records):
    with transaction() as conn:
        store_articles(conn, site, records)


@pytest.mark.parametrize("matters", [True, False])
def test_place_counts_only_where_it_predicts_held_out_clicks(site, upload, links, command, matters):
    stories, random = simulate_stories(site.domain, 48), np.random.default_rng(0)
    store(site, [story.record for story in stories])
    rows = [
        f"{story.record.id},s{target},{country},"
        f"{random.poisson(8 if matters and country == 'IS' and target % 4 == 0 else 2)}"
        for story in stories[1:]
        for target in story.links
        for country in ("GB", "IS")
    ]
    upload("\n".join(["source,target,country,clicks", *rows]))
    trained = json.loads(command("train", "links", "--site", site.domain, "--json"))
    assert (trained["pages_with_clicks"], trained["uses_place_and_time"]) == (47, matters)

    def harbour_share(country):
        return sum(
            x["score"] for x in links("s0", country=country) if int(x["target"][1:]) % 4 == 0
        )

    if matters:
        assert harbour_share("is") > 1.5 * harbour_share("GB")
    else:
        assert harbour_share("is") == harbour_share("GB")


def test_the_worker_trains_even_on_pages_that_share_no_word(site, upload, client, links):
    pages = [
        ArticleRecord(
            id=f"a{n}",
            html=f'<p><a href="https://a.example/">x{n}</a> <a href="https://b.example/">y{n}</a></p>',
        )
        for n in range(25)
    ]
    store(site, pages)
    upload("source,target,clicks\n" + "".join(f"a{n},https://b.example/,20\n" for n in range(24)))
    run(site.id, "links")
    assert client.get("/models").json()["trainings"][0]["state"] == "done"
    assert [link["url"] for link in links("a24")] == ["https://b.example/", "https://a.example/"]


def test_real_pages_with_withheld_clicks_are_ranked_better_than_by_position(
    real_data, site, upload, links, command
):
    with gzip.open(real_data / "wiki_pages.jsonl.gz", "rt") as file:
        pages = {p["id"]: p for p in map(json.loads, file) if p["section"] == "Science"}
    clicks = defaultdict(dict)
    with (real_data / "wiki_clicks.csv").open() as file:
        for source, target, count in csv.reader(file):
            if source in pages and target in pages:
                clicks[source][target] = int(count)
    withheld = [source for source in list(clicks)[::4] if sum(clicks[source].values()) >= 10]
    store(site, (ArticleRecord(**page) for page in pages.values()))
    rows = (f"{s},{t},{n}" for s in clicks if s not in withheld for t, n in clicks[s].items())
    upload("\n".join(["source,target,clicks", *rows]))

    def quality(source):
        ranked = [link for link in links(source) if link["target"]]
        gains = np.array([clicks[source].get(link["target"], 0) for link in ranked])
        return ndcg(np.array([link["score"] for link in ranked]), gains)[-1]

    by_position = np.mean(list(map(quality, withheld)))
    command("train", "links", "--site", site.domain)
    assert np.mean(list(map(quality, withheld))) > by_position + 0.05
