"""How the like model holds up on reading lists and readers that it has not seen.

    python -m benchmarks.quality_study reading_study.csv

The file is the user study of Lu et al. (2019), in the columns of `import readings`.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import GroupKFold

from models_core import PreferenceModel
from models_core.preference.readings import Floats

FOLDS = 4


def matrix(clicks: pd.DataFrame) -> Floats:
    return PreferenceModel.matrix(
        clicks.reindex(columns=PreferenceModel.behaviours),
        clicks.position,
        clicks.quality.map({"low": 0, "high": 1}),
        clicks.reader,
    )


def main(path: str) -> None:
    clicks = pd.read_csv(path).query("clicked == 1")
    liked = (clicks.post_task > 3).to_numpy()
    unlabelled = clicks.assign(quality=None)
    cases = {
        "all known": clicks,
        "no label": unlabelled,
        "no label, no teaser": unlabelled.assign(teaser_seconds=np.nan, position=np.nan),
        "no label, no dwell": unlabelled.assign(dwell_seconds=np.nan),
        "no label, each reader seen once": unlabelled.assign(reader=range(len(clicks))),
    }
    print(f"{'Held out':9}{'Readings':34}AUC    Brier  Mean   Calibration slope")
    for unit in ("list", "reader"):
        likes = {name: np.empty(len(clicks)) for name in cases}
        for train, test in GroupKFold(FOLDS).split(clicks, groups=clicks[unit]):
            model = PreferenceModel().fit(matrix(clicks.iloc[train]), liked[train])
            for name, told in cases.items():
                likes[name][test] = model.predict_proba(matrix(told)[test])[:, 1]
        for name, like in likes.items():
            odds = np.log(like / (1 - like))[:, None]
            slope = LogisticRegression(C=1e6).fit(odds, liked).coef_[0, 0]
            scores = roc_auc_score(liked, like), brier_score_loss(liked, like), like.mean(), slope
            print(f"{unit:9}{name:34}" + "  ".join(f"{score:.3f}" for score in scores))
    print(f"A constant has the Brier score {liked.var():.3f}; {liked.mean():.3f} were liked.")


if __name__ == "__main__":
    main(sys.argv[1])
