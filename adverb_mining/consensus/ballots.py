"""Yes/no votes as a sparse matrix."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from adverb_mining.consensus.spectral import Agreement, Floats, reliabilities


class Ballots:
    """Votes, with a row for each item and a column for each voter.

    Args:
        sums: A sparse matrix that is positive for yes and negative for no.

    Attributes:
        signs: 1 for yes and -1 for no.
        cast: 1 wherever there is a vote.
        counts: Each voter's number of votes.
        means: The mean of each voter's signs.
        variances: The variance of each voter's signs.
        item_counts: Each item's number of votes.
        item_sums: The sum of each item's signs.
        has_votes: Whether each item has any.
    """

    def __init__(self, sums: sparse.sparray) -> None:
        self.signs = sparse.csr_array(sums.sign())
        self.signs.eliminate_zeros()
        self.cast = self._with_values(np.abs(self.signs.data))
        self.counts = self.cast.sum(axis=0)
        self.means = self.signs.sum(axis=0) / np.maximum(self.counts, 1)
        self.variances = np.where(self.counts > 0, 1 - self.means**2, 0)
        self.item_counts = self.cast.sum(axis=1)
        self.item_sums = self.signs.sum(axis=1)
        self.has_votes = self.item_counts > 0

    @property
    def voter_count(self) -> int:
        """The number of columns, including those with no vote."""
        return len(self.counts)

    @cached_property
    def yes(self) -> sparse.csr_array:
        """1 wherever there is a yes."""
        return (self.signs > 0).astype(self.signs.dtype)

    @cached_property
    def no(self) -> sparse.csr_array:
        """1 wherever there is a no."""
        return (self.signs < 0).astype(self.signs.dtype)

    @cached_property
    def comparable(self) -> NDArray[np.bool_]:
        """Whether each voter votes both ways, and shares an item with another who does."""
        varies = self.variances > 0
        item_is_shared = self.cast @ varies > 1
        shares_an_item = self.cast.T @ item_is_shared > 0
        return varies & shares_an_item

    @cached_property
    def agreement(self) -> Agreement:
        """The voters' covariance, with each pair weighted by the items that it shares."""
        centred = self._with_values(self.signs.data - self.means[self.signs.indices])
        return Agreement.of_votes(centred, self.cast)

    def sum_over_others(self, values: Floats) -> Floats:
        """For each voter, the sum of the others' values, each counted once for every item that the two share."""
        sums = self.agreement.weights(values[:, None])[:, 0]
        return np.maximum(sums, 0)

    def skill(self, max_rank: int) -> Floats:
        """The spectral meta-learner's u for each voter, from a factor of at most `max_rank` columns."""
        # The penalty is the length that chance alone gives the longest row of the weighted covariance.
        squared_lengths = self.variances * self.sum_over_others(self.variances)
        penalty = float(np.sqrt(max(squared_lengths.max(), 1)))
        return reliabilities(self.agreement, penalty, max_rank)

    def weighted_vote(self, weights: Floats) -> Floats:
        """Each item's share of yes, given the voters' weights. A negative weight turns a vote round."""
        total_weights = np.maximum(self.cast @ np.abs(weights), 1e-300)
        return 0.5 + 0.5 * (self.signs @ weights) / total_weights

    def _with_values(self, values: Floats) -> sparse.csr_array:
        """A matrix that holds these values in the places of the votes."""
        return sparse.csr_array((values, self.signs.indices, self.signs.indptr), self.signs.shape)
