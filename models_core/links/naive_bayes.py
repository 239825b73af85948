"""The paper's check of whether a group of features says anything by itself."""

from collections.abc import Sequence

import numpy as np
from sklearn.naive_bayes import CategoricalNB

from models_core.links.examples import Example
from models_core.links.features import Table
from models_core.links.pages import Floats

BINS = 10


def naive_bayes_scores(table: Table, pages: Sequence[Example], tested: Table) -> Floats:
    """The log-odds that a link is the one clicked, and not one picked at random from its page."""
    table, tested = np.nan_to_num(table, nan=-1e9), np.nan_to_num(tested, nan=-1e9)
    edges = np.quantile(table, np.arange(1, BINS) / BINS, axis=0).T

    def binned(values: Table) -> np.ndarray:
        return np.column_stack(list(map(np.searchsorted, edges, values.T)))

    model, rows = CategoricalNB(min_categories=BINS), binned(table)
    even = [np.full(len(page.clicks), page.weight / len(page.clicks)) for page in pages]
    for label, weights in enumerate((even, [page.weight * page.shares for page in pages])):
        model.partial_fit(rows, np.full(len(rows), label), [0, 1], np.concatenate(weights))
    return model.predict_joint_log_proba(binned(tested)) @ [-1, 1]
