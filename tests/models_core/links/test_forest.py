import subprocess
import sys

import lightgbm
import numpy as np
import pytest

from models_core.links.forest import Forest
from models_core.links.trees import SETTINGS


def table_with_gaps(random, gappy_columns):
    table = random.normal(size=(600, 6)).round(1).astype(np.float32)
    table[:, :gappy_columns][random.random((600, gappy_columns)) < 0.2] = np.nan
    return table


def fitted(random, **settings):
    table = table_with_gaps(random, 3)
    liked = np.nan_to_num(table, nan=2) @ random.normal(size=6) > 0
    settings = SETTINGS | {"objective": "binary"} | settings
    return lightgbm.train(settings, lightgbm.Dataset(table, liked), 20)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", [{}, {"extra_trees": True}, {"min_data_in_leaf": 1000}])
def test_scores_are_those_of_lightgbm(seed, settings):
    random = np.random.default_rng(seed)
    booster, table = fitted(random, **settings), table_with_gaps(random, 6)
    table[0], table[1] = np.inf, -np.inf
    expected = booster.predict(table, raw_score=True, num_threads=1)
    np.testing.assert_allclose(Forest.of(booster).raw_scores(table), expected, atol=1e-12)


def test_a_narrow_table_is_refused():
    forest = Forest.of(fitted(np.random.default_rng(0)))
    with pytest.raises(ValueError, match="fewer columns"):
        forest.raw_scores(np.zeros((3, 1), np.float32))


def test_the_served_model_needs_no_training_library():
    code = "import sys, models_core.links.model; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lightgbm", "sklearn", "scipy.stats"} & set(loaded)
