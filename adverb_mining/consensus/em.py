"""Dawid and Skene's EM for yes/no votes, with each voter's rates drawn towards those of the crowd."""

import numpy as np
from scipy.special import expit, logit

from adverb_mining.consensus.ballots import Ballots
from adverb_mining.consensus.spectral import Floats

_CROWD_PRIOR_VOTES = 60
"""The crowd starts out as good on one class as on the other: a rare class alone is too thin to judge it by."""
_MIN_VOTER_PRIOR_VOTES = 4
_MAX_VOTER_PRIOR_VOTES = 40
"""Each voter starts with some votes on each class, cast as the crowd casts them: more, the more alike voters are."""
_MAX_ROUNDS = 200
_TOLERANCE = 1e-5
_SMALL_PANEL = 5
_LOG_ODDS_ERROR = 2.5
"""How far log-odds may be off, times the root of the rarer class's count."""
_CLOSE_CALL_MARGIN = 0.01


def refine(ballots: Ballots, probability: Floats) -> tuple[Floats, Floats]:
    """Run EM, and return each item's probability of yes and each voter's balanced accuracy.

    Args:
        ballots: The votes.
        probability: Each item's probability of yes to start from.
    """
    yes = ballots.signs.maximum(0)
    no = (-ballots.signs).maximum(0)
    yes_counts = yes.sum(axis=0)
    no_counts = no.sum(axis=0)
    has_votes = np.diff(ballots.signs.indptr) > 0
    for _ in range(_MAX_ROUNDS):
        # The M step: each voter's rates, from the expected counts of right and wrong votes.
        true_yes = yes.T @ probability
        false_no = no.T @ probability
        true_no = no_counts - false_no
        false_yes = yes_counts - true_yes
        crowd_accuracy = (true_yes.sum() + true_no.sum() + 2) / (ballots.signs.nnz + 3)
        sensitivity = _rates(true_yes, false_no, crowd_accuracy)
        specificity = _rates(true_no, false_yes, crowd_accuracy)
        prior = (probability[has_votes].sum() + 1) / (has_votes.sum() + 2)

        # The E step: each item's probability, from the log-likelihood ratios of its votes.
        yes_weights = np.log(sensitivity / (1 - specificity))
        no_weights = np.log((1 - sensitivity) / specificity)
        evidence = yes @ yes_weights + no @ no_weights
        previous = probability
        probability = expit(logit(prior) + evidence)
        if np.abs(probability - previous).mean() < _TOLERANCE:
            break
    if np.count_nonzero(ballots.counts) <= _SMALL_PANEL:
        rarer_class_count = min(prior, 1 - prior) * has_votes.sum()
        probability = _close_calls_to_majority(ballots, probability, rarer_class_count)
    return probability, (sensitivity + specificity) / 2


def _close_calls_to_majority(ballots: Ballots, probability: Floats, rarer_class_count: float) -> Floats:
    """Give the majority the items on which EM overrules it only narrowly."""
    # A few voters' rates on a few rare items are too rough to be trusted with close calls.
    majority = np.sign(ballots.signs.sum(axis=1))
    overrules = majority * (probability - 0.5) < 0
    is_close = np.abs(logit(probability)) < _LOG_ODDS_ERROR / np.sqrt(rarer_class_count)
    return np.where(overrules & is_close, 0.5 + _CLOSE_CALL_MARGIN * majority, probability)


def _rates(right: Floats, wrong: Floats, crowd_accuracy: float) -> Floats:
    """Each voter's chance of being right on one class, under a beta prior fitted to the crowd by its moments."""
    seen = np.maximum(right + wrong, 1e-9)
    prior_mean = (right.sum() + _CROWD_PRIOR_VOTES * crowd_accuracy) / (seen.sum() + _CROWD_PRIOR_VOTES)
    pooled_rate = (right.sum() + crowd_accuracy) / (seen.sum() + 1)
    squared_residuals = ((right - pooled_rate * seen) ** 2).sum()
    overdispersion = squared_residuals / (pooled_rate * (1 - pooled_rate)) - seen.sum()
    prior_votes = (seen**2).sum() / max(overdispersion, 1e-9)
    prior_votes = np.clip(prior_votes, _MIN_VOTER_PRIOR_VOTES, _MAX_VOTER_PRIOR_VOTES)
    return (right + prior_votes * prior_mean) / (seen + prior_votes)
