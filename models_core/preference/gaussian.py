"""The paper's PB and PBQ models: Bayes' rule, with a normal behaviour in each class."""

from dataclasses import dataclass

import numpy as np

from models_core.preference.logistic import probability
from models_core.preference.readings import Flags, Floats

MIN_IN_CLASS = 3
MIN_VARIANCE_SHARE = 1e-3


@dataclass(frozen=True)
class Gaussians:
    """Indexed by quality (low, high, any) and then by preference (dislike, like)."""

    counts: Floats
    means: Floats
    variances: Floats

    @classmethod
    def fit(cls, behaviour: Floats, quality: Floats, liked: Flags) -> "Gaussians":
        known = ~np.isnan(behaviour)
        pooled = behaviour[known] if known.any() else np.zeros(1)
        spread = pooled.var() or 1.0
        # One more of each keeps a class that was never seen possible.
        counts, means = np.ones((3, 2)), np.full((3, 2), pooled.mean())
        variances = np.full((3, 2), spread)
        for row, has_quality in enumerate([quality == 0, quality == 1, True]):
            for column, has_preference in enumerate([~liked, liked]):
                members = has_quality & has_preference
                counts[row, column] += members.sum()
                if len(values := behaviour[members & known]) >= MIN_IN_CLASS:
                    means[row, column] = values.mean()
                    variances[row, column] = max(values.var(), MIN_VARIANCE_SHARE * spread)
        return cls(counts, means, variances)

    def like_probability(self, behaviour: Floats, quality: Floats) -> Floats:
        """PBQ where quality is known and PB where it is not. A missing behaviour says nothing."""
        rows = np.nan_to_num(quality, nan=2).astype(int)
        variances = self.variances[rows]
        misfit = (behaviour[:, None] - self.means[rows]) ** 2 / variances + np.log(variances)
        scores = np.log(self.counts[rows]) - np.nan_to_num(misfit) / 2
        return probability(scores[:, 1] - scores[:, 0])
