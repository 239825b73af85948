import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.engagement import scores
from models_core.engagement.draft import Draft, Medium
from models_core.engagement.fitting import fit_model
from models_core.engagement.predictor import Predictor
from models_core.engagement.targets import (
    BOUNCE,
    COMPLETE,
    DEEP,
    DWELL,
    LEVELS,
    READ_RATE,
    TARGETS,
    Outcomes,
)
from models_core.engagement.texts import read_corpus
from models_core.engagement.training import train
from models_core.engagement.validation import Corpus, TooFewTexts, predict_held_out
from tests.models_core.engagement.simulated import simulate


def drafts_of(rows):
    video = (Medium(True, 1, 640, 360),)
    return [Draft(r["title"], r["text"], video * ("<video" in r.get("html", ""))) for r in rows]


def outcomes_of(rows):
    values = np.array([[row.get(target, np.nan) for target in TARGETS] for row in rows])
    return Outcomes(values, np.array([[row["views"]] * len(TARGETS) for row in rows], float))


def corpus_of(rows):
    vocabulary, texts = read_corpus(drafts_of(rows))
    return vocabulary, Corpus.of(vocabulary, texts, outcomes_of(rows))


def fitted_predictions(rows):
    _, corpus = corpus_of(rows)
    model, _ = fit_model(corpus.texts, corpus.outcomes, corpus.is_content)
    return model.predict(corpus.texts)


@pytest.fixture(scope="module")
def predictor():
    trained = train(*corpus_of(simulate(200))).predictor
    return Predictor.from_files(trained.to_files())


def test_planted_effects_are_found_and_intervals_cover_new_articles(predictor):
    rows = simulate(600, seed=1)
    predicted, observed = (
        predictor.model.predict(predictor.read(drafts_of(rows))),
        outcomes_of(rows),
    )
    assert (scores.pearson(predicted, observed.values) > 0.7).all()
    assert predicted.mean(axis=0) == pytest.approx(observed.means(), rel=0.1)
    hits = scores.covered(predicted, observed.values, predictor.margins)
    assert hits.mean(axis=0) == pytest.approx(0.9, abs=0.05)


@given(st.text(), st.lists(st.sampled_from(["science1", "gossip2", "word3", "é"]), max_size=3000))
def test_any_text_gets_shares_that_sum_to_one(predictor, title, words):
    predicted = predictor.model.predict(predictor.read([Draft(title, " ".join(words))]))
    low, high = scores.intervals(predicted, predictor.margins)
    assert predicted[0, LEVELS].sum() == pytest.approx(1)
    assert predicted[0, READ_RATE] == pytest.approx(predicted[0, DEEP] + predicted[0, COMPLETE])
    assert ((low >= 0) & (low <= predicted + 1e-9) & (predicted <= high + 1e-9)).all()


def test_a_held_out_prediction_owes_nothing_to_the_articles_readers():
    _, corpus = corpus_of(simulate(60))
    split = corpus.splits()[0]
    before, _ = predict_held_out(corpus, split)
    corpus.outcomes.values[split[1]] = [1, 0, 0, 0, 1, 0]
    assert np.array_equal(predict_held_out(corpus, split)[0], before)


def test_the_order_of_the_articles_changes_no_prediction():
    rows = simulate(40)
    assert np.allclose(fitted_predictions(rows[::-1])[::-1], fitted_predictions(rows), rtol=1e-3)


def test_noise_is_not_mistaken_for_a_signal():
    rows, others = simulate(150), simulate(150, seed=2)
    rows = [
        other | {"text": row["text"], "title": "", "html": ""}
        for row, other in zip(rows, others, strict=True)
    ]
    vocabulary, corpus = corpus_of(rows)
    predictor, held_out, _ = train(vocabulary, corpus)
    assert len(predictor.model.cues) == 0
    skill = scores.skill(held_out, corpus.outcomes)
    assert ((skill > -0.2) & (skill < 0)).all()


SCRIPTS = {
    "latin": "économie über niño élection ballon guerre école marché santé musique forêt église",
    "hindi": "अर्थव्यवस्था क्रिकेट चुनाव विद्यालय संगीत बाज़ार स्वास्थ्य युद्ध किसान मौसम पुलिस नदी",
    "arabic": "اقتصاد انتخابات مدرسة موسيقى سوق صحة حرب مزارع طقس شرطة نهر ملعب",
    "chinese": "经济 选举 学校 音乐 市场 健康 战争 农民 天气 警察 河流 足球",
}


def read_rate_pearson(texts, rates):
    """On the second half of the texts, of a model fitted to the first."""
    rows = [
        {"title": "", "text": text, "views": 300, "read_rate": rate}
        for text, rate in zip(texts, rates, strict=True)
    ]
    _, corpus = corpus_of(rows)
    seen, unseen = np.split(np.arange(len(rows)), 2)
    predicted, _ = predict_held_out(corpus, (seen, unseen))
    return scores.pearson(predicted, corpus.outcomes.values[unseen])[READ_RATE]


@pytest.mark.parametrize("script", SCRIPTS)
def test_subjects_are_learnt_in_every_script(script):
    rng, space = np.random.default_rng(0), "" if script == "chinese" else " "
    subjects = np.reshape(SCRIPTS[script].split(), (3, 4))
    texts = [space.join(rng.choice(subjects[n % 3], 30)) for n in range(80)]
    assert read_rate_pearson(texts, rng.normal(0.3 + np.arange(80) % 3 / 5, 0.03)) > 0.95


@pytest.mark.parametrize("cause", ["one word", "a middling length"])
def test_effects_that_are_neither_subject_nor_straight_line_are_learnt(cause):
    rng, texts = np.random.default_rng(0), [row["text"] for row in simulate(240)]
    if cause == "one word":
        signal = rng.random(len(texts)) < 0.3
        texts = [text + " zebra" * int(has) for text, has in zip(texts, signal, strict=True)]
    else:
        signal = -abs(np.log([len(text.split()) / 120 for text in texts]))
    assert read_rate_pearson(texts, rng.normal(0.5 + 0.05 * signal / signal.std(), 0.02)) > 0.85


def test_few_views_weigh_less_and_a_hit_no_more_than_the_rest():
    rows = [row | {"views": 2000} for row in simulate(40)]

    def pull(views):
        odd = rows[0] | {"bounce": 0, "shallow": 0, "deep": 1, "complete": 0, "read_rate": 1}
        return fitted_predictions([odd | {"views": views}, *rows[1:]])[0, READ_RATE]

    assert pull(5) < pull(2000) - 0.1
    assert pull(10**9) == pytest.approx(pull(2000), abs=0.02)


def test_a_level_never_seen_is_zero_and_a_target_never_measured_is_unknown():
    rows = [
        row | {"deep": row["read_rate"], "complete": 0, "dwell_seconds": np.nan}
        for row in simulate(40)
    ]
    predicted = fitted_predictions(rows)
    assert (predicted[:, COMPLETE] == 0).all()
    assert np.isnan(predicted[:, DWELL]).all()
    assert predicted[:, LEVELS].sum(axis=1) == pytest.approx(1)


def test_texts_with_no_word_in_common_are_predicted_from_their_length():
    rows = [
        {
            "title": "",
            "text": " ".join(f"w{n}x{i}" for i in range(n)),
            "views": 99,
            "bounce": n / 60,
        }
        for n in range(10, 50)
    ]
    predictor, held_out, _ = train(*corpus_of(rows))
    assert scores.pearson(held_out, outcomes_of(rows).values)[BOUNCE] > 0.98
    assert Predictor.from_files(predictor.to_files()).topic_words == []


def test_a_site_whose_every_word_is_in_most_articles_still_has_topics():
    rng, words = np.random.default_rng(0), [s + end for s in ("goal", "rain") for end in "abcdef"]
    rows = [
        {
            "title": "",
            "text": " ".join(rng.choice(words, 200, p=np.repeat([share, 1 - share], 6) / 6)),
            "views": 99,
            "read_rate": share,
        }
        for share in [0.1, 0.9] * 16
    ]
    predictor = train(*corpus_of(rows)).predictor
    assert {topic[0][:4] for topic in predictor.topic_words if topic} == {"goal", "rain"}


def test_copies_of_a_text_share_a_fold_and_count_once():
    rows = simulate(30)
    _, corpus = corpus_of(rows * 2)
    assert np.array_equal(corpus.folds[:30], corpus.folds[30:])
    with pytest.raises(TooFewTexts, match="27 more"):
        corpus_of(rows[:3] * 20)
