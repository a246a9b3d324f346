"""When EM may overrule the plain count of an item's votes."""

import numpy as np
from scipy.special import logit

from adverb_mining.consensus.ballots import Ballots
from adverb_mining.consensus.selective import Roles
from adverb_mining.consensus.spectral import Floats

_SMALL_PANEL = 5
_LOG_ODDS_ERROR = 2.5
"""How far log-odds may be off, times the root of the rarer class's count."""
_GOOD_CAUSE = 1.0
"""The log-odds from which a rare class's rarity may outweigh an item's only votes."""
_CLOSE_CALL_MARGIN = 0.01


def overrule_only_with_cause(ballots: Ballots, roles: Roles, probability: Floats) -> Floats:
    """Give the majority, narrowly, the items on which `probability` overrules it without good cause."""
    is_unanimous = np.abs(ballots.item_sums) == ballots.item_counts
    lead = ballots.signs @ ~roles.is_constant
    majority = np.sign(np.where(lead == 0, ballots.item_sums * is_unanimous, lead))
    overrules = majority * (probability - 0.5) < 0
    strength = np.abs(logit(probability))
    stands = is_unanimous & (strength < _GOOD_CAUSE)
    if roles.is_selective.any():  # the cause may then be mere silence, which outweighs only a constant voter
        stands |= is_unanimous & (lead != 0)
    if np.count_nonzero(ballots.counts[~roles.is_constant]) <= _SMALL_PANEL:
        # A few voters' rates on a few rare items are too rough to be trusted with close calls.
        yes_count = probability[ballots.has_votes].sum()
        rarer_class_count = min(yes_count, ballots.has_votes.sum() - yes_count) + 1
        stands |= strength < _LOG_ODDS_ERROR / np.sqrt(rarer_class_count)
    return np.where(overrules & stands, 0.5 + _CLOSE_CALL_MARGIN * majority, probability)
