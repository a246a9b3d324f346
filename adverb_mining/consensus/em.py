"""Dawid and Skene's EM for yes/no votes, with each voter's rates drawn towards those of the crowd."""

import numpy as np
from scipy.special import expit, logit

from adverb_mining.consensus.ballots import Ballots
from adverb_mining.consensus.selective import Camp, Roles
from adverb_mining.consensus.spectral import Floats

_CROWD_PRIOR_VOTES = 60
"""The crowd starts out as good on one class as on the other: a rare class alone is too thin to judge it by."""
_MIN_VOTER_PRIOR_VOTES = 4
_MAX_VOTER_PRIOR_VOTES = 40
"""Each voter starts with some votes on each class, cast as the crowd casts them: more, the more alike voters are."""
_MAX_ROUNDS = 200
_TOLERANCE = 1e-5
_ANCHOR = 0.13
"""The start's share in every M step if all voters are selective, since two camps alone do not fix the model."""


def refine(ballots: Ballots, roles: Roles, start: Floats) -> tuple[Floats, Floats]:
    """Run EM, and return each item's probability of yes and each voter's balanced accuracy.

    Args:
        ballots: The votes.
        roles: Which voters are selective, and which are constant.
        start: Each item's probability of yes to start from.
    """
    ordinary = roles.is_ordinary
    yes = ballots.yes[:, ordinary]
    no = ballots.no[:, ordinary]
    yes_counts = yes.sum(axis=0)
    no_counts = no.sum(axis=0)
    camps = [Camp(ballots, roles, side) for side in np.unique(roles.side[roles.is_selective])]
    anchor = _ANCHOR * np.average(roles.is_selective, weights=ballots.counts)
    probability = start
    for _ in range(_MAX_ROUNDS):
        previous = probability
        probability = probability + anchor * (start - probability)

        # The M step: each voter's rates, from the expected counts of right and wrong votes.
        true_yes = yes.T @ probability
        false_no = no.T @ probability
        true_no = no_counts - false_no
        false_yes = yes_counts - true_yes
        crowd_accuracy = (true_yes.sum() + true_no.sum() + 2) / (yes.nnz + no.nnz + 3)
        sensitivity = _rates(true_yes, false_no, crowd_accuracy)
        specificity = _rates(true_no, false_yes, crowd_accuracy)
        prior = (probability[ballots.has_votes].sum() + 1) / (ballots.has_votes.sum() + 2)

        # The E step: each item's probability, from the log-likelihood ratios of its votes.
        yes_weights = np.log(sensitivity / (1 - specificity))
        no_weights = np.log((1 - sensitivity) / specificity)
        evidence = yes @ yes_weights + no @ no_weights
        for camp in camps:
            evidence += camp.evidence(probability, prior)
        probability = expit(logit(prior) + evidence)
        if np.abs(probability - previous).mean() < _TOLERANCE:
            break
    accuracy = _balanced_share_right(ballots, probability)
    accuracy[ordinary] = (sensitivity + specificity) / 2
    return probability, accuracy


def _balanced_share_right(ballots: Ballots, probability: Floats) -> Floats:
    """The share of each voter's votes that would be right if both classes were equally common."""
    on_yes = probability / (probability[ballots.has_votes].sum() + 1)
    on_no = (1 - probability) / ((1 - probability)[ballots.has_votes].sum() + 1)
    right = ballots.yes.T @ on_yes + ballots.no.T @ on_no
    return right / np.maximum(ballots.cast.T @ (on_yes + on_no), 1e-300)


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
