"""The paper's Table 3 on a site's own articles: each set of features, beside the served model."""

from dataclasses import dataclass

import numpy as np
from joblib import delayed

from models_core.engagement import scores
from models_core.engagement.features import Features
from models_core.engagement.fitting import SCALES, Choices, fit_model, fit_regression
from models_core.engagement.targets import DWELL, TARGETS, Floats, Outcomes
from models_core.engagement.topic_fitting import TOPIC_COUNTS, fit_topics, topic_count
from models_core.engagement.validation import Corpus, Progress, Split, in_corpus_order, run_fits

SERVED = "Served"
OBSERVED_DWELL = "Observed dwell"
FUTURE_SHARE = 0.2


@dataclass(frozen=True)
class Comparison:
    """Held-out articles, with what the served model and each set of features made of them."""

    outcomes: Outcomes
    served: Floats
    coverage: Floats
    pearson: dict[str, Floats]


def compare(corpus: Corpus, progress: Progress | None = None) -> tuple[Comparison, Comparison]:
    """By ten folds, and by predicting the newest articles from the older ones."""
    splits = corpus.splits()
    rows = np.arange(len(corpus.texts))
    past, future = np.split(rows, [round(len(rows) * (1 - FUTURE_SHARE))])
    calls = [delayed(_predict_by_feature_set)(corpus, s) for s in [*splits, (past, future)]]
    *by_fold, by_time = run_fits(calls, progress)
    held_out = {name: in_corpus_order(splits, [fold[name] for fold in by_fold]) for name in by_time}
    observed = corpus.outcomes.values
    margins = scores.error_margins(held_out[SERVED][past], observed[past])
    coverage = scores.coverage_by_fold(held_out[SERVED], observed, corpus.folds)
    later = scores.known_mean(scores.covered(by_time[SERVED], observed[future], margins))
    return (
        _comparison(held_out, corpus.outcomes, coverage),
        _comparison(by_time, corpus.outcomes[future], later),
    )


def _comparison(predictions: dict[str, Floats], outcomes: Outcomes, coverage: Floats) -> Comparison:
    served, observed = predictions.pop(SERVED), outcomes.values
    pearson = {name: scores.pearson(values, observed) for name, values in predictions.items()}
    # The paper's last row. A line through one feature has that feature's r, less its sign.
    pearson[OBSERVED_DWELL] = abs(scores.pearson(observed[:, [DWELL] * len(TARGETS)], observed))
    return Comparison(outcomes, served, coverage, pearson)


def _predict_by_feature_set(corpus: Corpus, split: Split) -> dict[str, Floats]:
    seen, unseen = (corpus.texts[rows] for rows in split)
    outcomes = corpus.outcomes[split[0]]
    served = fit_topics(seen, outcomes, corpus.is_content, topic_count(len(seen)))
    model, fitted = fit_model(seen, outcomes, corpus.is_content, served)
    new = model.features(unseen)

    by_count = {topic_count(len(seen)): (fitted, new)}
    for count in set(TOPIC_COUNTS) - set(by_count):
        topics, groups, _ = fit_topics(seen, outcomes, corpus.is_content, count, served.powers)
        by_count[count] = (
            Features(fitted.groups | groups, fitted.words),
            Features(new.groups | topics.groups(unseen), new.words),
        )

    def predict(count: int, *groups: str) -> Floats:
        training, held_out = by_count[count]
        if not {*training.groups, "words"}.issuperset(groups):
            return np.full((len(unseen), len(TARGETS)), np.nan)
        if "words" not in groups:
            training, held_out = (Features(f.groups, f.words[:, :0]) for f in by_count[count])
        # A row shows what its features are worth, so it may not leave them out.
        choices: Choices = {name: [s for s in SCALES[name] if s] for name in ("length", *groups)}
        return fit_regression(training, outcomes, choices).predict(held_out)

    most = TOPIC_COUNTS[-1]
    table = {"Length": predict(most), "Length + Media": predict(most, "media")}
    for group in ("lda", "tune"):
        for count in TOPIC_COUNTS:
            table[f"Length + Media + {group.upper()} (T={count})"] = predict(count, "media", group)
    table[f"Length + Media + LDA + TUNE (T={most})"] = predict(most, "media", "lda", "tune")
    table["Length + Media + Words"] = predict(most, "media", "cues", "words")
    return table | {SERVED: model.regression.predict(new)}
