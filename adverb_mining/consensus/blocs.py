"""Merge voters who move as one. Counted apart, ten copies of a guesser would pass for ten experts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import bdtr

from adverb_mining.consensus.ballots import Ballots
from adverb_mining.consensus.copies import Codes, Correlations, Suspects, exact_copies
from adverb_mining.consensus.spectral import MIN_VOTERS, Floats

_SUSPECT_CORRELATIONS = (0.8, 0.5)
"""Correlations from which two voters are suspects. The tightest blocs go first, since they distort all skills."""
_SIGNIFICANCE = 1e-4
_STANDARD_ERRORS = 2
_FEW_BLOCS = 6
_GUESSER_SHARE = 1 / 8
"""A bloc is a plain guesser if its squared skill, over its variance, is under this share of the best squared skill."""
_RARE_DISAGREEMENT = 0.1
_ERRORS_FOR_EXACT_COPIES = 2
_ERRORS_FOR_NEAR_COPIES = 3.5
"""The standard errors that the outsiders' covariance must pass. Independent voters seldom agree exactly."""
_LEAST_COVARIANCE = 0.01
"""For each item. Less than this comes of the rare mistakes that independent members make together."""
_LEADER_WEIGHT = 1.5
"""A bloc votes as most of its members do, and its leader breaks a tie."""


@dataclass(frozen=True)
class Blocs:
    """Voters, grouped so that each group counts as one voter.

    Attributes:
        of_voter: Each voter's bloc.
        side: For each voter, 1, or -1 if it always says the opposite of its bloc.
        ballots: The votes, with one column for each bloc.
    """

    of_voter: Codes
    side: Floats
    ballots: Ballots

    @classmethod
    def unmerged(cls, ballots: Ballots) -> Self:
        """The grouping in which each voter of these ballots is a bloc of its own."""
        return cls(np.arange(ballots.voter_count), np.ones(ballots.voter_count), ballots)


def find_blocs(ballots: Ballots) -> Blocs:
    """Group the voters of these ballots: first the exact copies, then ever looser near copies."""
    blocs = _merge_confirmed(ballots, exact_copies(ballots))
    correlations = Correlations(blocs.ballots)
    for threshold in _SUSPECT_CORRELATIONS:
        wider = _merge_confirmed(blocs.ballots, correlations.near_copies(threshold))
        if wider.ballots is blocs.ballots:
            continue
        blocs = Blocs(
            of_voter=wider.of_voter[blocs.of_voter],
            side=wider.side[blocs.of_voter] * blocs.side,
            ballots=wider.ballots,
        )
        correlations = Correlations(blocs.ballots)
    return blocs


def _merge_confirmed(ballots: Ballots, suspects: Suspects) -> Blocs:
    """Merge only the suspects who agree more than their skill can explain, since good voters agree too."""
    trial = _merge(ballots, suspects)
    if trial.ballots is ballots:
        return trial
    confirmed = _agrees_beyond_skill(ballots, trial)[trial.of_voter]
    voters = np.arange(ballots.voter_count)
    is_follower = suspects.leader != voters
    if confirmed[is_follower].all():
        return trial
    leader = np.where(confirmed, suspects.leader, voters)
    side = np.where(confirmed, suspects.side, 1.0)
    return _merge(ballots, Suspects(leader, side))


def _merge(ballots: Ballots, suspects: Suspects) -> Blocs:
    """Make a bloc of each group. If every voter is alone, the blocs hold the very ballots that were given."""
    leaders, of_voter = np.unique(suspects.leader, return_inverse=True)
    if len(leaders) == ballots.voter_count:
        return Blocs.unmerged(ballots)
    voters = np.arange(ballots.voter_count)
    weights = suspects.side * np.where(suspects.leader == voters, _LEADER_WEIGHT, 1)
    membership = sparse.csr_array((weights, (voters.astype(np.int32), of_voter.astype(np.int32))))
    return Blocs(of_voter, suspects.side, Ballots(ballots.signs @ membership))


def _agrees_beyond_skill(ballots: Ballots, trial: Blocs) -> NDArray[np.bool_]:
    """Whether each bloc's members disagree too seldom to be independent voters of the bloc's skill."""
    merged = trial.ballots
    bloc_count = merged.comparable.sum()
    if bloc_count < MIN_VOTERS:
        return np.zeros(merged.voter_count, bool)
    skill = merged.skill(max_rank=1)
    variances = merged.variances

    # A bloc's skill is known only through the outsiders who saw its items, and it gets the benefit of the doubt.
    evidence = merged.sum_over_others(skill**2 / np.maximum(variances, 1e-9))
    standard_error = np.sqrt(variances / np.maximum(evidence, 1e-9))
    highest_skill = np.abs(skill) + _STANDARD_ERRORS * standard_error
    expected_rate = np.clip((variances - highest_skill**2) / 2, 0, 0.5)

    observed_rate, shared_items = _disagreement(ballots, trial)
    p_values = bdtr(np.round(observed_rate * shared_items), shared_items, expected_rate)
    significant = p_values < _SIGNIFICANCE
    if bloc_count >= _FEW_BLOCS:
        return significant
    # A handful of poor outsiders make even experts look unskilled, so then only plain guessers are merged.
    is_guesser = skill**2 < variances * skill.max() ** 2 * _GUESSER_SHARE
    merges = significant & is_guesser
    # Members who hardly ever differ are either copies or all but faultless, and that much a handful can tell.
    for bloc in np.flatnonzero((shared_items > 0) & (observed_rate < _RARE_DISAGREEMENT)).tolist():
        covariance, error = _outsiders_covariance(ballots, trial, bloc, np.sign(skill))
        errors = _ERRORS_FOR_NEAR_COPIES if observed_rate[bloc] else _ERRORS_FOR_EXACT_COPIES
        merges[bloc] |= covariance > max(errors * error, _LEAST_COVARIANCE * shared_items[bloc])
    return merges


def _outsiders_covariance(ballots: Ballots, trial: Blocs, bloc: int, directions: Floats) -> tuple[float, float]:
    """The others' summed covariance given a bloc's unanimous vote, and its standard error. It is 0 given the truth."""
    members = np.where(trial.of_voter == bloc, trial.side, 0)
    sums = ballots.signs @ members
    is_unanimous = np.abs(sums) == ballots.cast @ np.abs(members)
    outsiders = trial.ballots.comparable & (np.arange(len(directions)) != bloc)
    signs = trial.ballots.signs[:, outsiders].toarray() * directions[outsiders]
    covariance = 0.0
    variance = 0.0
    for vote in (1, -1):
        votes = signs[is_unanimous & (sums * vote > 1)]
        cast = votes != 0
        means = votes.sum(axis=0) / np.maximum(cast.sum(axis=0), 1)
        centred = (votes - means) * cast
        variances = (1 - means**2) * cast
        covariance += np.triu(centred.T @ centred, 1).sum()
        variance += np.triu(variances.T @ variances, 1).sum()
    return covariance, np.sqrt(variance)


def _disagreement(ballots: Ballots, blocs: Blocs) -> tuple[Floats, Floats]:
    """For each bloc, how often two of its members differ, and on how many items two or more voted."""
    sizes = np.bincount(blocs.of_voter)
    members = np.flatnonzero(sizes[blocs.of_voter] > 1)
    membership = sparse.csr_array(
        (blocs.side[members], (members, blocs.of_voter[members])), shape=(ballots.voter_count, len(sizes))
    )
    sums = ballots.signs @ membership
    counts = ballots.cast @ abs(membership)
    # Of n votes whose signs add up to s, there are n^2 - n ordered pairs, and (n^2 - s^2) / 2 of them differ.
    squared_counts = counts.power(2).sum(axis=0)
    pairs = squared_counts - counts.sum(axis=0)
    differing_pairs = (squared_counts - sums.power(2).sum(axis=0)) / 2
    shared_items = (counts > 1).sum(axis=0)
    return differing_pairs / np.maximum(pairs, 1), shared_items
