"""Dirichlet distributions over engagement profiles, one for each topic."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, gammaln, zeta

_MAX_STEPS = 30
_TOLERANCE = 1e-4
# Identical profiles have no finite estimate. This much spread keeps it near 1,000 at most.
_LEAST_SPREAD = 1e-3


def estimate(mean_logs: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row of mean log shares, the most likely parameters, by Newton's method."""
    mean_logs = mean_logs - _LEAST_SPREAD
    means = np.exp(mean_logs)
    mass = means.sum(axis=1, keepdims=True)
    psi = means / mass * (means.shape[1] - 1) / (-2 * np.log(mass)) + 0.5
    for _ in range(_MAX_STEPS):
        total = psi.sum(axis=1, keepdims=True)
        gradient = digamma(total) - digamma(psi) + mean_logs
        # The Hessian is a diagonal plus a constant, so its inverse has a closed form.
        inverse = 1 / zeta(2, psi)
        shift = (gradient * inverse).sum(axis=1, keepdims=True) / (
            1 / zeta(2, total) - inverse.sum(axis=1, keepdims=True)
        )
        step = (gradient + shift) * inverse
        psi = np.maximum(psi + step, psi / 4)
        if np.abs(step / psi).max() < _TOLERANCE:
            break
    return psi


def log_normaliser(psi: NDArray[np.float64]) -> NDArray[np.float64]:
    return gammaln(psi.sum(axis=1)) - gammaln(psi).sum(axis=1)
