"""Find voters who may be copies of one another. `blocs` decides which of these suspects are."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from adverb_mining.consensus.ballots import Ballots
from adverb_mining.consensus.spectral import Floats

Codes = NDArray[np.intp]

_MIN_SHARED_ITEMS = 30
_MAX_COMPARED_VOTERS = 500
"""Near copies are sought among this many of the busiest voters, and exact copies among all."""
_DENSE_FROM = 20
"""From one vote in this many cells, dense products are faster than sparse ones."""


class Suspects(NamedTuple):
    """Groups of voters who vote alike.

    Attributes:
        leader: For each voter, the one who stands for its group. A voter in no group is its own leader.
        side: For each voter, 1, or -1 if it says the opposite of its leader.
    """

    leader: Codes
    side: Floats


def exact_copies(ballots: Ballots) -> Suspects:
    """Group the voters whose ballots are all the same, or all opposite."""
    item_count = ballots.signs.shape[0]
    # Sums of whole numbers under 2**53 are exact, so equal columns give equal fingerprints.
    item_codes = np.random.default_rng(0).integers(1, 2**52 // item_count, item_count)
    fingerprints = ballots.signs.T @ item_codes.astype(float)
    unique_keys = -1.0 - np.arange(ballots.voter_count)
    keys = np.where(_eligible(ballots), np.abs(fingerprints), unique_keys)
    leader = _first_of_group(keys)
    side = np.where(fingerprints * fingerprints[leader] < 0, -1.0, 1.0)
    return Suspects(leader, side)


class Correlations:
    """The correlation of each pair of the busiest voters of these ballots, on the items that the two share."""

    def __init__(self, ballots: Ballots) -> None:
        self._voter_count = ballots.voter_count
        by_count = np.argsort(-ballots.counts, kind="stable")
        self._busiest = by_count[_eligible(ballots)[by_count]][:_MAX_COMPARED_VOTERS]
        self._matrix = _correlation_matrix(ballots, self._busiest)

    def near_copies(self, threshold: float) -> Suspects:
        """Group the voters who are linked by correlations of at least `threshold`, of either sign."""
        _, groups = connected_components(np.abs(self._matrix) >= threshold, directed=False)
        first = _first_of_group(groups)
        with_leader = self._matrix[np.arange(len(first)), first]
        leader = np.arange(self._voter_count)
        leader[self._busiest] = self._busiest[first]
        side = np.ones(self._voter_count)
        side[self._busiest] = np.where(with_leader < 0, -1, 1)
        return Suspects(leader, side)


def _eligible(ballots: Ballots) -> NDArray[np.bool_]:
    return ballots.comparable & (ballots.counts >= _MIN_SHARED_ITEMS)


def _first_of_group(keys: NDArray) -> Codes:
    """For each key, the position where it first occurs."""
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group]


def _correlation_matrix(ballots: Ballots, voters: Codes) -> Floats:
    """The correlations of these voters, with 0 for a pair that shares too few items."""
    signs = ballots.signs[:, voters].astype(np.float32)
    if signs.nnz * _DENSE_FROM >= signs.shape[0] * signs.shape[1]:
        signs = signs.toarray()
    cast = abs(signs)
    shared = _column_products(cast, cast)
    divisor = np.maximum(shared, 1)
    means = _column_products(signs, cast) / divisor
    covariances = _column_products(signs, signs) / divisor - means * means.T
    variances = 1 - means**2
    deviations = np.sqrt(np.maximum(variances * variances.T, 1e-12))
    counts = ballots.counts[voters]
    needed = np.maximum(_MIN_SHARED_ITEMS, np.minimum.outer(counts, counts) / 2)
    return np.where(shared >= needed, covariances / deviations, 0.0)


def _column_products(left: NDArray | sparse.sparray, right: NDArray | sparse.sparray) -> Floats:
    """The dot product of every column on the left with every column on the right, as a dense matrix."""
    return sparse.csr_array(left.T @ right).toarray().astype(float)
