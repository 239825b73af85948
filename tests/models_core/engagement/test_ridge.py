import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from models_core.engagement import ridge

RNG = np.random.default_rng(0)
DENSE, TARGET = RNG.normal(size=(25, 3)), RNG.normal(size=25)
WORDS = RNG.random((25, 40)) * (RNG.random((25, 40)) < 0.2)
SCALES = np.array([2.0, 0, 0.3])
PLAIN = Ridge(alpha=1, fit_intercept=False)


@pytest.mark.parametrize("word_scale", [0, 1.5])
def test_leaving_one_out_equals_refitting(word_scale):
    x = np.hstack([DENSE * SCALES, WORDS * word_scale])
    refitted = cross_val_predict(PLAIN, x, TARGET, cv=LeaveOneOut())
    errors = ridge.leave_one_out_errors(
        DENSE, csr_array(WORDS), TARGET[:, None], SCALES[None], np.array([word_scale])
    )
    assert errors.item() == pytest.approx(np.mean((refitted - TARGET) ** 2))


@pytest.mark.parametrize("word_scale", [0, 1.5])
def test_slopes_equal_scikit_learns(word_scale):
    stretch = np.r_[SCALES, np.full(40, word_scale)]
    expected = PLAIN.fit(np.hstack([DENSE, WORDS]) * stretch, TARGET).coef_ * stretch
    slopes = ridge.solve(DENSE, csr_array(WORDS), TARGET, SCALES, word_scale)
    assert np.concatenate(slopes) == pytest.approx(expected, abs=1e-3)
