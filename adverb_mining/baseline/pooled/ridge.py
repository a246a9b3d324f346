"""Weighted ridge regression, on features or on a kernel, with several penalties at once."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.metrics import Floats

_JITTER = 1e-3


def ridge(features: Floats, targets: Floats, weights: Floats, penalties: Sequence[float]) -> Floats:
    """Return the coefficients, as [features, targets, penalties].

    Args:
        features: A line for each row.
        targets: What to predict of each row.
        weights: How much each row counts.
        penalties: The weights of the coefficients' squared length.
    """
    roots = np.sqrt(weights, dtype=np.float32)[:, None]
    features = features * roots
    targets = targets * roots
    # The two systems have one solution, so the smaller is solved.
    if len(features) <= features.shape[1]:
        return np.tensordot(features.T, _solve_each(features @ features.T, targets, penalties), 1)
    return _solve_each(features.T @ features, features.T @ targets, penalties)


def kernel_ridge(
    kernel: Floats, centres: Codes, targets: Floats, weights: Floats, penalties: Sequence[float]
) -> Floats:
    """Return the coefficients, as [centres, targets, penalties]. With fewer centres than rows it is Nystrom's method.

    Args:
        kernel: The kernel between each row and each centre.
        centres: The rows that are centres.
        targets: What to predict of each row.
        weights: How much each row counts.
        penalties: The weights of the function's squared norm.
    """
    if len(centres) == len(kernel):
        roots = np.sqrt(weights[centres], dtype=np.float32)[:, None]
        return roots[:, :, None] * _solve_each(roots * kernel[centres] * roots.T, roots * targets[centres], penalties)
    identity = np.eye(len(centres))
    jitter = _JITTER * kernel[centres].diagonal().mean()  # a clip that is there twice makes the kernel singular
    whitening = solve_triangular(cholesky(kernel[centres] + jitter * identity), identity).astype(np.float32)
    return np.tensordot(whitening, ridge(kernel @ whitening, targets, weights, penalties), 1)


def _solve_each(gram: Floats, right_side: Floats, penalties: Sequence[float]) -> Floats:
    solutions = []
    for penalty in penalties:
        penalised = gram.astype(np.float64)
        penalised[np.diag_indices(len(gram))] += penalty
        factor = cho_factor(penalised.T, overwrite_a=True, check_finite=False)
        solutions.append(cho_solve(factor, right_side, check_finite=False))
    return np.stack(solutions, 2).astype(np.float32)
