"""Finds single words that go with how an article is read, such as "live" in its headline.

Ridge regression spreads its belief over all words, so it learns little of one that matters a lot.
"""

import numpy as np
from scipy.sparse import csr_array

from models_core.engagement.targets import Floats, Outcomes, Rows, to_scale
from models_core.text.vocabulary import common_columns

MOST_CUES = 12
FEWEST_ARTICLES = 5
FALSE_ALARMS = 0.05
# In standard deviations. Two freak articles must not make a cue of a word that they share.
LARGEST_RESIDUAL = 2.5
_RIDGE = 0.01


def find_cues(counts: csr_array, given: Floats, outcomes: Outcomes) -> Rows:
    """Columns whose presence explains more than chance would, beyond the `given` features."""
    candidates = common_columns(counts, min_documents=FEWEST_ARTICLES, max_share=0.9)
    present = counts[:, candidates].sign().astype(float)
    weights = outcomes.weights[:, outcomes.known.any(axis=0)]
    scaled = np.nan_to_num(to_scale(outcomes.values))[:, outcomes.known.any(axis=0)]
    mass = present.T @ weights
    noise = np.sqrt(np.maximum(mass * (1 - mass / weights.sum(axis=0)), 1))
    threshold = np.sqrt(2 * np.log(max(len(candidates), 1) / FALSE_ALARMS))

    explaining = np.column_stack([np.ones(len(given)), given])
    found: list[int] = []
    while mass.size and len(found) < MOST_CUES:
        residuals = [
            _residuals(explaining, *pair) for pair in zip(scaled.T, weights.T, strict=True)
        ]
        evidence = (abs(present.T @ np.column_stack(residuals)) / noise).max(axis=1)
        evidence[found] = 0
        if evidence.max() < threshold:
            break
        found.append(int(evidence.argmax()))
        explaining = np.column_stack([explaining, present[:, found[-1:]].toarray()])
    return candidates[found]


def _residuals(features: Floats, target: Floats, weights: Floats) -> Floats:
    """Standardised and weighted, and summing to 0."""
    target = target - np.average(target, weights=weights)
    weighted = features.T * weights
    gram = weighted @ features + _RIDGE * np.eye(len(weighted))
    left = target - features @ np.linalg.solve(gram, weighted @ target)
    spread = np.sqrt(weights @ left**2 / np.count_nonzero(weights)) + 1e-9
    left = np.clip(left / spread, -LARGEST_RESIDUAL, LARGEST_RESIDUAL)
    return weights * (left - np.average(left, weights=weights))
