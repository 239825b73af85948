"""Inference on new texts beside tomotopy, both with their defaults, on one thread.

The error is the total variation from the posterior mean, taken from many of tomotopy's draws.
"""

from typing import Any

import numpy as np

from benchmarks import topics_setting as setting
from benchmarks.topics_setting import ALPHA, BETA, timed
from models_core.topics.fitted import TopicModel
from models_core.topics.lda import LDA

N_TEXTS, N_SWEEPS = 100, 20
N_DRAWS, N_CHECKED = 30, 3


def their_inference(model: Any, texts: list[list[str]], **options: int) -> Any:
    return model.infer([model.make_doc(words) for words in texts], workers=1, **options)[0]


def errors(rival: Any, texts: list[list[str]]) -> tuple[float, float]:
    """Of tomotopy's inference and of ours, both on tomotopy's topics."""
    counts = [rival.get_topic_word_dist(k, normalize=False) - BETA for k in range(rival.k)]
    model = TopicModel(np.rint(counts).astype(np.int32).T, ALPHA, BETA)
    numbers = {word: number for number, word in enumerate(rival.used_vocabs)}
    ours = [model.transform_words([numbers[w] for w in text if w in numbers]) for text in texts]
    # tomotopy's inference has a fixed seed, so other draws come from running it for longer.
    first, *others = (
        np.array(their_inference(rival, texts, iterations=100 + 10 * draw))
        for draw in range(N_DRAWS + 1)
    )
    mean = np.mean(others, axis=0)
    return np.abs(first - mean).sum(axis=1).mean() / 2, np.abs(ours - mean).sum(axis=1).mean() / 2


def compare(known: Any, new: Any, n_topics: int) -> None:
    rival = setting.fit_tomotopy(setting.token_lists(known), n_topics, N_SWEEPS, 1)
    model = LDA(n_topics, ALPHA, BETA, N_SWEEPS).fit(known)
    texts, rows = setting.token_lists(new), list(new)
    their_inference(rival, texts[:1]), model.transform(rows[0])
    seconds = {
        "singly": (
            timed(lambda: [their_inference(rival, [text]) for text in texts])[0],
            timed(lambda: [model.transform(row) for row in rows])[0],
        ),
        "together": (timed(their_inference, rival, texts)[0], timed(model.transform, new)[0]),
    }
    for way, (theirs, ours) in seconds.items():
        print(
            f"K = {n_topics}, {way}: tomotopy {theirs / N_TEXTS * 1e6:,.0f} µs a text, "
            f"ours {ours / N_TEXTS * 1e6:,.0f} µs, {theirs / ours:.0f} times (target: 20)"
        )
    theirs, ours = errors(rival, texts[:N_CHECKED])
    print(f"K = {n_topics}, error: tomotopy {theirs:.3f}, ours {ours:.3f}", flush=True)


def main() -> None:
    options = setting.parser(__doc__).parse_args()
    X = setting.word_counts(options.corpus)
    order = np.random.default_rng(0).permutation(X.shape[0])
    for n_topics in options.topics:
        compare(X[order[N_TEXTS:1000]], X[order[:N_TEXTS]], n_topics)


if __name__ == "__main__":
    main()
