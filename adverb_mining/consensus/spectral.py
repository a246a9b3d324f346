"""The spectral meta-learner (Parisi et al., 2014), fitted by generalized conditional gradient (Chang et al., 2016).

Voters who err independently have a covariance Q that is u u' off the diagonal, and u says how reliable each is.
This minimises  1/2 sum over i != j of W_ij ((U U')_ij - Q_ij)^2 + penalty * |U|^2,  where W weighs each pair.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, eigsh
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]
Product = Callable[[Floats], Floats]

MIN_VOTERS = 3
"""The covariance of two voters gives only the product of their reliabilities."""

_THREADS = ThreadpoolController()
_EIGEN_TOLERANCE = 3e-2
_LANCZOS_VECTORS = 8
_LBFGS_OPTIONS = {"maxiter": 60, "ftol": 1e-5, "gtol": 1e-7, "maxcor": 5}
_STOP_MARGIN = 1.05
"""At the optimum the leading eigenvalue equals the penalty, so an inexact one needs some slack."""
_HEAD_START = 0.1
"""What every voter's u gains at the start, as a share of the largest."""
_FULL_SAY = 0.25
"""From this share of the largest u, a voter has a full say in the sign of u."""


@dataclass(frozen=True)
class Agreement:
    """The matrices W and W * Q, with zero diagonals. Each is given as its product with a block, and is never formed.

    Attributes:
        size: The number of voters.
        weights: Multiplies a block of columns by W.
        covariance: Multiplies a block of columns by W * Q, where * is entry by entry.
    """

    size: int
    weights: Product
    covariance: Product

    @classmethod
    def of_covariance(cls, covariance: Floats) -> Self:
        """The agreement of voters with this covariance who all saw every item, so that all pairs weigh the same."""
        off_diagonal = covariance - np.diag(np.diag(covariance))
        return cls(
            size=len(covariance),
            weights=lambda block: block.sum(axis=0) - block,
            covariance=lambda block: off_diagonal @ block,
        )

    @classmethod
    def of_votes(cls, centred: sparse.csr_array, cast: sparse.csr_array) -> Self:
        """The agreement of voters who may skip items. A pair weighs as many items as it shares.

        Args:
            centred: Items by voters: each vote minus its voter's mean.
            cast: Items by voters: 1 where there is a vote.
        """
        return cls(size=cast.shape[1], weights=_off_diagonal_gram(cast), covariance=_off_diagonal_gram(centred))

    def descent(self, factor: Floats, block: Floats) -> Floats:
        """The negative gradient W * (Q - U U') at the factor U, times a block of columns."""
        column_products = factor[:, :, None] * block[:, None, :]
        weighted = self.weights(column_products.reshape(self.size, -1)).reshape(column_products.shape)
        fitted = np.einsum("ik,ikl->il", factor, weighted)
        return self.covariance(block) - fitted


def reliabilities(agreement: Agreement, penalty: float, max_rank: int) -> Floats:
    """Return u, from -1 to 1 for each voter. It is all zeros if the voters agree no more than by chance.

    Args:
        agreement: The voters' weighted covariance.
        penalty: The weight of |U|^2, which should be the size of chance agreement.
        max_rank: The most columns that U may have.
    """
    factor = fit_factor(agreement, penalty, max_rank)
    if not factor.size:
        return np.zeros(agreement.size)
    directions, lengths, _ = np.linalg.svd(factor, full_matrices=False)
    leading = directions[:, 0] * lengths[0]
    return np.clip(_oriented(leading), -1, 1)


def fit_factor(agreement: Agreement, penalty: float, max_rank: int) -> Floats:
    """Return U. Each step adds the negative gradient's leading eigenvector as a column, and refines all columns.

    Args:
        agreement: The voters' weighted covariance.
        penalty: The weight of |U|^2.
        max_rank: The most columns that U may have.
    """
    factor = np.zeros((agreement.size, 0))
    # numpy and scipy each bring a pool of threads, and on many small products the two only wait for each other.
    with _THREADS.limit(limits=1, user_api="blas"):
        while factor.shape[1] < min(max_rank, agreement.size):
            eigenvalue, eigenvector = _leading_eigenpair(agreement, factor)
            if eigenvalue <= penalty * _STOP_MARGIN:
                break
            squares = eigenvector**2
            curvature = max((squares.T @ agreement.weights(squares)).item(), 1e-12)
            column = eigenvector * np.sqrt((eigenvalue - penalty) / curvature)
            if not factor.size:
                # The eigenvector misses voters who share few items with its own. They start as better than chance.
                column = _oriented(column) + _HEAD_START * min(np.abs(column).max(), 1)
            widened = np.hstack([factor, np.clip(column, -1, 1)])
            factor = _refined(agreement, widened, penalty)
    return factor


def _off_diagonal_gram(matrix: sparse.csr_array) -> Product:
    """The product with M'M, without its diagonal."""
    transposed = matrix.T
    diagonal = np.bincount(matrix.indices, weights=matrix.data**2, minlength=matrix.shape[1])[:, None]
    return lambda block: transposed @ (matrix @ block) - diagonal * block


def _leading_eigenpair(agreement: Agreement, factor: Floats) -> tuple[float, Floats]:
    """The largest eigenvalue of the negative gradient, and its eigenvector as a column."""
    size = agreement.size

    def multiply(vector: Floats) -> Floats:
        """The negative gradient times a vector."""
        return agreement.descent(factor, vector.reshape(size, 1))

    start = np.random.default_rng(0).uniform(0.5, 1.5, size)
    if not multiply(start).any():  # ARPACK fails on a zero matrix
        return 0.0, start[:, None]
    operator = LinearOperator((size, size), multiply, dtype=float)
    values, vectors = eigsh(operator, 1, which="LA", v0=start, ncv=min(size, _LANCZOS_VECTORS), tol=_EIGEN_TOLERANCE)
    return float(values[0]), vectors


def _refined(agreement: Agreement, factor: Floats, penalty: float) -> Floats:
    """Lower the loss by L-BFGS, starting from this factor."""
    # Busy voters curve the loss far more than rare ones. In these units every row curves it about equally.
    squared_norms = (factor**2).sum(axis=1, keepdims=True)
    unit = (agreement.weights(squared_norms) + penalty) ** -0.5

    # The product of two columns is the same in either order, so each pair is weighted only once.
    rank = factor.shape[1]
    first, second = np.triu_indices(rank)
    pair_index = np.zeros((rank, rank), int)
    pair_index[first, second] = np.arange(len(first))
    pair_index[second, first] = np.arange(len(first))

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        """The loss, up to a constant, and its gradient at a flattened factor in those units."""
        trial = flat.reshape(factor.shape) * unit
        weighted_pairs = agreement.weights(trial[:, first] * trial[:, second])
        fitted = np.einsum("ik,ikl->il", trial, weighted_pairs[:, pair_index])
        linear = penalty * trial - agreement.covariance(trial)
        loss = ((fitted / 2 + linear) * trial).sum()
        gradient = 2 * (fitted + linear) * unit
        return float(loss), gradient.ravel()

    start = (factor / unit).ravel()
    result = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=_LBFGS_OPTIONS)
    return result.x.reshape(factor.shape) * unit


def _oriented(vector: Floats) -> Floats:
    """The vector or its negative, whichever has most voters beat chance. Those near zero get only part of a say."""
    full_say = np.abs(vector).max() * _FULL_SAY
    balance = np.clip(vector, -full_say, full_say).sum()
    return vector if balance >= 0 else -vector
