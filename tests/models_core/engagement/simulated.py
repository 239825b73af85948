"""A simulated site whose readers respond to subject, length and video, for tests and benchmarks."""

from typing import Any

import numpy as np
from scipy.special import expit

SUBJECTS = {"science": 0.9, "courts": 0.4, "travel": 0.0, "sport": -0.4, "gossip": -0.9}
"""Each subject's effect on the log-odds of reading."""
HOW_OFTEN = [0.08, 0.2, 0.2, 0.2, 0.32]
SUBJECT_WORDS = 6000
COMMON_WORDS = 20_000


def write(subject: str, n_words: int, rng: np.random.Generator) -> str:
    """Half of the words are the subject's own, such as "science12"."""
    own = rng.random(n_words) < 0.5
    ranks = (np.where(own, SUBJECT_WORDS, COMMON_WORDS) ** rng.random(n_words)).astype(int)
    pairs = zip(own.tolist(), ranks.tolist(), strict=True)
    return " ".join(f"{subject if is_own else 'word'}{rank}" for is_own, rank in pairs)


def simulate(n_articles: int, usual_words: int = 120, seed: int = 0) -> list[dict[str, Any]]:
    """Rows that import both as `articles` and as `history`."""
    rng = np.random.default_rng(seed)
    rows = []
    for number in range(n_articles):
        subject = str(rng.choice(list(SUBJECTS), p=HOW_OFTEN))
        stretch, has_video = rng.normal(0, 0.5), rng.random() < 0.3
        text = write(subject, round(usual_words * np.exp(stretch)), rng)
        odds = SUBJECTS[subject] - 0.8 * stretch - 0.5 * has_video + rng.normal(0, 0.25)
        read, bounces, comments = expit([odds, -0.3 * odds, -2 + 0.5 * odds])
        views = 20 + int(rng.lognormal(5, 1.3))
        unread = (1 - read) * np.array([bounces, 1 - bounces])
        levels = rng.multinomial(views, [*unread, read * (1 - comments), read * comments]) / views
        rows.append(
            {
                "id": f"s{seed}-{number}",
                "title": write(subject, int(rng.integers(4, 12)), rng),
                "html": f"<p>{text}</p>" + "<video width=640 height=360></video>" * has_video,
                "text": text,
                "views": views,
                **dict(
                    zip(("bounce", "shallow", "deep", "complete"), levels.tolist(), strict=True)
                ),
                "dwell_seconds": 120 * read * np.exp(stretch + rng.normal(0, 0.1)),
                "read_rate": levels[2] + levels[3],
            }
        )
    return rows
