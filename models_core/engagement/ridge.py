"""Ridge regression on dense features and words, with a penalty of its own for each feature.

A penalty is written as a *scale*: the size of slope to expect, in units of the noise. A scale of
0 leaves a feature out. Rows come multiplied by the square roots of their weights.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from models_core.engagement.targets import Floats

_TOLERANCE = 1e-4


def leave_one_out_errors(
    dense: Floats,
    words: csr_array,
    targets: Floats,
    dense_scales: Floats,
    word_scales: Floats,
) -> Floats:
    """Mean squared errors, word scales × rows of `dense_scales` × targets, with no refitting.

    With C the covariance of the targets, a row's error when it is left out is (C⁻¹y)ᵢ / C⁻¹ᵢᵢ.
    The words' part of C is inverted through its eigenvectors, and the dense part is added by
    Woodbury's identity.
    """
    if word_scales.any():
        strengths, axes = np.linalg.eigh((words @ words.T).toarray())
    errors = np.empty((len(word_scales), len(dense_scales), targets.shape[1]))
    both = np.hstack([dense, targets])
    for i, word_scale in enumerate(word_scales):
        solved, diagonal = both, np.ones(len(both))
        if word_scale:
            inverse = 1 / (1 + word_scale**2 * strengths)
            solved, diagonal = axes @ (inverse[:, None] * (axes.T @ both)), axes**2 @ inverse
        solved_dense, solved_targets = np.hsplit(solved, [dense.shape[1]])
        gram, moments = np.hsplit(dense.T @ solved, [dense.shape[1]])
        for j, scales in enumerate(dense_scales):
            (used,) = np.nonzero(scales)
            columns = solved_dense[:, used]
            fitted = columns @ np.linalg.inv(gram[used][:, used] + np.diag(scales[used] ** -2))
            residuals = solved_targets - fitted @ moments[used]
            residuals /= (diagonal - np.einsum("ij,ij->i", fitted, columns))[:, None]
            errors[i, j] = np.mean(residuals**2, axis=0)
    return errors


def solve(
    dense: Floats, words: csr_array, target: Floats, scales: Floats, word_scale: float
) -> tuple[Floats, Floats]:
    """The slopes of the dense features and of the words."""
    stretched = dense * scales
    projection = np.linalg.solve(stretched.T @ stretched + np.eye(len(scales)), stretched.T)
    word_slopes = np.zeros(words.shape[1])
    if word_scale and words.nnz:
        # With the dense features solved for exactly, what is left takes few iterations.
        transposed = words.T

        def unexplained(values: Floats) -> Floats:
            return word_scale**2 * (transposed @ (values - stretched @ (projection @ values)))

        normal = LinearOperator(
            (words.shape[1],) * 2, lambda slopes: slopes + unexplained(words @ slopes), dtype=float
        )
        word_slopes, _ = cg(normal, unexplained(target), rtol=_TOLERANCE)
    return scales * (projection @ (target - words @ word_slopes)), word_slopes
