"""The ranker on simulated pages, with no database."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from app.articles.document import parse_draft
from benchmarks.links_site import PARAGRAPHS, STAY, simulate_stories
from models_core.links.archive import Archive
from models_core.links.corpus import read_corpus
from models_core.links.examples import find_examples
from models_core.links.features import WITHOUT_TOPICS, as_table
from models_core.links.model import LinkModel
from models_core.links.pages import Anchor, History, Page
from models_core.links.tables import describe_pages, describe_topics
from models_core.links.texts import read
from models_core.links.training import train

STORIES = simulate_stories("news.example", 100)
COLD = range(80, 100)


@pytest.fixture(scope="module")
def corpus():
    def page(key, story):
        document = parse_draft(html=story.record.html)
        pairs = zip(story.links, document.links, strict=True)
        anchors = [Anchor(target + 1, *link[1:]) for target, link in pairs]
        return Page(key, story.record.title, document.paragraphs, anchors, story.record.section)

    return read_corpus(page(key, story) for key, story in enumerate(STORIES, 1))


@pytest.fixture(scope="module")
def histories():
    random, seen = np.random.default_rng(0), np.round(400 * STAY ** np.arange(PARAGRAPHS))
    return {
        key: History(random.binomial(seen.astype(int), story.interest).astype(float), seen, 400)
        for key, story in enumerate(STORIES[: COLD.start], 1)
    }


@pytest.fixture(scope="module")
def model(corpus, histories):
    return train(corpus, find_examples(corpus, histories))


def predictions(model, corpus):
    return [model.predict(corpus.texts[row], corpus.profiles[row]) for row in COLD]


def test_learning_from_views_that_saw_a_link_beats_learning_from_raw_clicks(
    corpus, histories, model
):
    blind = {key: History(own.clicks, np.zeros(PARAGRAPHS)) for key, own in histories.items()}

    def agreement(model):
        pairs = zip(predictions(model, corpus), COLD, strict=True)
        return np.mean([spearmanr(shares, STORIES[row].interest)[0] for shares, row in pairs])

    assert agreement(model) > agreement(train(corpus, find_examples(corpus, blind))) + 0.25


def test_a_stored_model_serves_the_features_that_evaluation_tests(corpus, histories, model):
    loaded = LinkModel.from_files(model.to_files())
    assert np.array_equal(predictions(loaded, corpus), predictions(model, corpus))
    cold = find_examples(corpus, {row + 1: histories[1] for row in COLD}).pages
    features = describe_pages(corpus, model.archive, cold)
    if model.topics:
        features |= describe_topics(corpus, model.archive, model.topics, cold)
    tested = model.ranker.predict(features, [PARAGRAPHS] * len(COLD))
    assert np.allclose(tested, predictions(loaded, corpus))


def test_links_are_ranked_though_the_pages_text_is_unknown(corpus, model):
    text = read(Page(anchors=[Anchor(1, "", 3, 10), Anchor("//other.example/", "this", 7, 0)]))
    shares = model.predict(text, corpus.lexicon.profiles([text])[0])
    assert (len(shares), shares.sum()) == (2, pytest.approx(1))


def test_a_drafts_section_is_that_of_the_pages_like_it(corpus, model):
    guesses = [model.archive.likely_section(profile) for profile in corpus.profiles]
    assert guesses == corpus.profiles["section"].tolist()


def test_a_pages_own_clicks_are_not_among_its_click_features(corpus, histories):
    def pull(histories):
        pages = find_examples(corpus, histories).pages
        features = describe_pages(corpus, Archive.of(corpus, pages), pages[:1])
        return np.nan_to_num(as_table(features, WITHOUT_TOPICS))

    def changed(key):
        return histories | {key: histories[key]._replace(clicks=100.0 * np.arange(PARAGRAPHS))}

    assert np.array_equal(pull(changed(1)), pull(histories))
    assert not np.array_equal(pull(changed(2)), pull(histories))
