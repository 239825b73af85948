"""A simulated reading study, in which low quality is clicked more, read less and liked less."""

import numpy as np
import pandas as pd

from models_core.preference.readings import Floats


def simulated_study(readers: int = 30, articles: int = 40, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    reader, article = np.divmod(np.arange(readers * articles), articles)
    size, is_high = len(reader), article % 3 > 0
    liking = random.normal(size=size) + is_high - 0.5
    pace = random.normal(size=readers)[reader]

    def answer(noise: float) -> Floats:
        return np.rint(3.3 + liking + random.normal(0, noise, size)).clip(1, 5)

    frame = pd.DataFrame(
        {
            "reader": reader,
            "article": [f"s{number}" for number in article],
            "list": article // 10,
            "position": (article + reader) % 10 + 1,
            "topic_interest": random.integers(1, 6, (readers, 5))[reader, article % 5],
            "quality": np.where(is_high, "high", "low"),
            "teaser_seconds": random.lognormal(1.5, 0.6, size).round(2),
            "clicked": (random.random(size) < np.where(is_high, 0.3, 0.5)).astype(int),
            "post_task": answer(0.3),
        }
    )
    read = {
        "dwell_seconds": np.exp(3.5 + 0.5 * (liking + pace) + random.normal(0, 0.4, size)).round(),
        "reading_ratio": (0.55 + 0.2 * is_high + random.normal(0, 0.15, size)).clip(0, 1).round(2),
        "reading_speed": random.lognormal(5, 0.5, size).round(1),
        "direction_changes": random.poisson(np.exp(1 + 0.3 * liking)),
        "before_read": answer(2),
        "after_read": answer(0.5),
        "perceived_quality": answer(0.7),
    }
    return frame.join(pd.DataFrame(read)[frame.clicked == 1])
