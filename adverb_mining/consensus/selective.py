"""Voters who choose their items, as labelling functions do. That such a voter votes at all is its evidence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, expit, logit

from adverb_mining.consensus.ballots import Ballots
from adverb_mining.consensus.spectral import Floats

_FALSE_DISCOVERY_RATE = 0.2
_CROWD_PRIOR_VOTES = 10
_MOST_CONTRARY_SHARE = 0.25
_LEAST_SKIPPED_SHARE = 0.1
_STANDARD_ERRORS = 3
_LEVELS_PER_DOUBLING = 2
_LEVEL_PRIOR_ITEMS = 4
_VOTER_PRIOR_ITEMS = 10
VOTE_LOG_ODDS = 1.5
"""What one vote is taken to be worth before anything is known of its voter."""


class Roles(NamedTuple):
    """What each voter's votes can tell. A voter in neither role is an ordinary one, whose skipping tells nothing.

    Attributes:
        side: 1 for a selective voter who says yes or is silent, -1 for one who says no, and 0 for any other.
        is_constant: Whether the voter gives one answer to nearly every item, and so tells nothing.
    """

    side: Floats
    is_constant: NDArray[np.bool_]

    @property
    def is_selective(self) -> NDArray[np.bool_]:
        """Whether each voter chooses its items."""
        return self.side != 0

    @property
    def is_ordinary(self) -> NDArray[np.bool_]:
        """Whether each voter is neither selective nor constant."""
        return ~(self.is_selective | self.is_constant)


def find_roles(ballots: Ballots) -> Roles:
    """Find the voters who keep to one side far more than the others do on the same items."""
    side = np.sign(ballots.means)
    contrary = np.round(ballots.counts * (1 - np.abs(ballots.means)) / 2)
    own_sums = ballots.means * ballots.counts
    crowd_mean = own_sums.sum() / ballots.counts.sum()

    # The others' votes, on the items that a voter chose and on those that it skipped.
    chosen_count = ballots.cast.T @ ballots.item_counts - ballots.counts
    chosen_sum = ballots.cast.T @ ballots.item_sums - own_sums
    skipped_count = np.maximum(ballots.counts.sum() - ballots.counts - chosen_count, 1)
    skipped_mean = (own_sums.sum() - own_sums - chosen_sum) / skipped_count
    chosen_count += _CROWD_PRIOR_VOTES
    chosen_mean = (chosen_sum + _CROWD_PRIOR_VOTES * crowd_mean) / chosen_count

    usual_agreement = side * chosen_mean
    # Precise functions are hardly ever contradicted, so one that never varies is also held against the whole crowd.
    usual_agreement = np.where(contrary == 0, np.minimum(usual_agreement, side * crowd_mean), usual_agreement)
    leans = _discoveries(bdtr(contrary, ballots.counts.astype(int), (1 - usual_agreement) / 2))
    skipped_items = ballots.has_votes.sum() - ballots.counts
    standard_error = np.sqrt((1 - crowd_mean**2) * (1 / (ballots.counts + 1) + 1 / (skipped_items + 1)))
    picks_its_side = side * (chosen_mean - skipped_mean) > _STANDARD_ERRORS * standard_error
    is_selective = leans & picks_its_side & (contrary <= _MOST_CONTRARY_SHARE * ballots.counts)
    # A voter who never varies has nothing but its choice of items to tell, so that needs no proof.
    never_varies = leans & (contrary == 0)
    skips = skipped_items >= _LEAST_SKIPPED_SHARE * ballots.has_votes.sum()
    is_selective |= never_varies & skips
    return Roles(np.where(is_selective, side, 0), never_varies & ~is_selective)


def _discoveries(p_values: Floats) -> NDArray[np.bool_]:
    """Benjamini and Hochberg's test. Voters with a few votes each pass it only if many of them lean."""
    ranked = np.sort(p_values)
    passes = ranked <= _FALSE_DISCOVERY_RATE * np.arange(1, len(ranked) + 1) / len(ranked)
    return p_values <= ranked[passes].max(initial=-1)


class Camp:
    """The selective voters of one side, who testify together: by how many of them spoke, and by who.

    They are not weighed one by one, as labelling functions often overlap or exclude one another whatever the truth.

    Args:
        ballots: The votes.
        roles: The voters' roles.
        side: 1 for those who say yes, or -1.
    """

    def __init__(self, ballots: Ballots, roles: Roles, side: float) -> None:
        signs = ballots.signs[:, roles.side == side]
        self._has_votes = ballots.has_votes
        sums = signs.sum(axis=1)
        levels = np.sign(sums) * np.round(_LEVELS_PER_DOUBLING * np.log2(1 + np.abs(sums)))
        _, self._level = np.unique(levels, return_inverse=True)
        self._level_items = np.bincount(self._level, self._has_votes)
        level_sums = np.bincount(self._level, sums) / np.maximum(self._level_items, 1)
        self._expected_evidence = VOTE_LOG_ODDS * (level_sums - sums[self._has_votes].mean())
        # Those who spoke for an item share one unit of weight.
        spoke = (signs * side).maximum(0)
        self._shares = spoke.multiply(1 / np.maximum(spoke.sum(axis=1), 1)[:, None]).tocsr()
        self._voter_items = self._shares.sum(axis=0)

    def evidence(self, probability: Floats, prior: float) -> Floats:
        """Each item's log-likelihood ratio, fitted to the items' `probability` of yes, whose mean is `prior`."""
        expected = expit(logit(prior) + self._expected_evidence)
        level_yes = np.bincount(self._level, probability * self._has_votes)
        by_level = _smoothed(level_yes, self._level_items, expected, _LEVEL_PRIOR_ITEMS)[self._level]
        # A voter counts for more if its items are yes more often than others of their level.
        expected = self._shares.T @ by_level / self._voter_items
        by_voter = _smoothed(self._shares.T @ probability, self._voter_items, expected, _VOTER_PRIOR_ITEMS)
        return _log_odds(by_level) - logit(prior) + self._shares @ (_log_odds(by_voter) - _log_odds(expected))


def _smoothed(yes: NDArray, items: NDArray, expected: Floats, prior_items: int) -> Floats:
    return (yes + prior_items * expected) / (items + prior_items)


def _log_odds(probability: Floats) -> Floats:
    return logit(np.clip(probability, 1e-9, 1 - 1e-9))
