from typing import NamedTuple

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from models_core.topics.paths import PATH_VARIABLE, available_paths


class Planted(NamedTuple):
    """A simulated corpus with the topics that made it."""

    X: sparse.csr_array
    mixtures: np.ndarray
    topics: np.ndarray

    def match(self, model):
        """The model's topic for each planted one, and the total variation between them."""
        learned = model.components_ / model.components_.sum(axis=1, keepdims=True)
        distances = np.abs(self.topics[:, None] - learned).sum(axis=2) / 2
        rows, order = linear_sum_assignment(distances)
        return order, distances[rows, order]


@pytest.fixture(scope="session")
def planted():
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(400, 0.05), 5)
    mixtures = rng.dirichlet(np.full(5, 0.2), 600)
    return Planted(sparse.csr_array(rng.multinomial(120, mixtures @ topics)), mixtures, topics)


@pytest.fixture(params=available_paths())
def vector_path(request, monkeypatch):
    monkeypatch.setenv(PATH_VARIABLE, request.param)
