"""Estimate labels and voters' reliabilities from yes/no votes alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit

from adverb_mining import defaults
from adverb_mining.consensus.ballots import Ballots
from adverb_mining.consensus.blocs import Blocs, find_blocs
from adverb_mining.consensus.em import refine
from adverb_mining.consensus.overruling import overrule_only_with_cause
from adverb_mining.consensus.selective import VOTE_LOG_ODDS, Roles, find_roles
from adverb_mining.consensus.spectral import MIN_VOTERS, Floats
from adverb_mining.errors import InputError, first_few
from adverb_mining.io.reprs import Result, data_frame

if TYPE_CHECKING:
    import pandas as pd


_MAX_RANK = 2
"""The truth, and one habit that some voters share. A third column gained nothing on real votes."""
_BASE_WEIGHT = 1e-3
"""This share of the best voter's weight goes to all, so that voters without an estimate settle what only they saw."""
_MAX_NAMED = 5
"""The most voters that a note names, and the most blocs that get a note."""


class NoEstimate(InputError):
    """The votes cannot show how reliable any voter is."""


@dataclass(frozen=True)
class Consensus(Result):
    """What a set of votes says about each item and each voter.

    Attributes:
        probability: For each item, the probability of yes. Without EM, it is the weighted share of yes votes.
        reliability: For each voter, the balanced accuracy, or NaN where there is no estimate.
        notes: Sentences that name the voters who are selective, have no estimate or were counted as one.
    """

    probability: Floats
    reliability: Floats
    notes: list[str]

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each item, with its `probability`."""
        return data_frame(self._items())

    def _items(self) -> pa.Table:
        return pa.table({"item": np.arange(len(self.probability)), "probability": self.probability})

    def _facts(self) -> dict[str, Any]:
        voters = pa.table({"voter": np.arange(len(self.reliability)), "reliability": self.reliability})
        return {"items": self._items(), "voters": voters, "notes": self.notes}


def consensus(
    items: NDArray[np.integer[Any]],
    voters: NDArray[np.integer[Any]],
    votes: NDArray[np.bool_],
    *,
    method: str = defaults.CONSENSUS_METHOD,
    names: Sequence[str] | None = None,
) -> Consensus:
    """Combine yes/no votes that are given as arrays, trusting each voter as far as the votes warrant.

    Args:
        items: For each vote, its item, as a code from 0.
        voters: For each vote, its voter, as a code from 0.
        votes: For each vote, whether it is yes.
        method: "em" (the spectral meta-learner, then EM), "spectral" or "majority".
        names: The voters' names in the order of their codes, for the notes.

    Returns:
        Each item's probability of yes and each voter's reliability, in the order of their codes.

    Raises:
        NoEstimate: There are no votes, or the method needs reliabilities and the votes cannot show any.
    """
    if method not in defaults.CONSENSUS_METHODS:
        raise InputError(f"No method is named {method!r}. Choose from {', '.join(defaults.CONSENSUS_METHODS)}.")
    if not len(votes):
        raise NoEstimate("No estimate of reliability: there are no votes.")
    signs = np.where(votes, 1.0, -1.0)
    cells = (np.asarray(items, np.int32), np.asarray(voters, np.int32))
    ballots = Ballots(sparse.csr_array((signs, cells)))
    if method == "majority":
        share_of_yes = ballots.weighted_vote(np.ones(ballots.voter_count))
        return Consensus(share_of_yes, reliability=np.full(ballots.voter_count, np.nan), notes=[])

    blocs = find_blocs(ballots)
    roles = find_roles(blocs.ballots)
    is_selective = roles.is_selective[blocs.of_voter] & (method == "em")
    _refuse_too_few_voters(ballots, bool(is_selective.any()))
    probability, bloc_accuracy = _weigh(blocs.ballots, roles, method)
    accuracy = 0.5 + blocs.side * (bloc_accuracy[blocs.of_voter] - 0.5)
    reliability = np.where(ballots.comparable | is_selective, accuracy, np.nan)
    notes = _voter_notes(ballots, is_selective, names) + _bloc_notes(blocs, names)
    return Consensus(probability, reliability, notes)


combine_votes = consensus
"""The name of `consensus` at the top level, where that word is this package."""


def _weigh(ballots: Ballots, roles: Roles, method: str) -> tuple[Floats, Floats]:
    """Return each item's probability of yes and each voter's balanced accuracy."""
    if method == "spectral":
        return _spectral(ballots)
    if roles.is_selective.any():
        probability, accuracy = refine(ballots, roles, _counted_start(ballots, roles))
    else:
        share_of_yes, _ = _spectral(ballots)
        probability, accuracy = refine(ballots, roles, np.sign(share_of_yes - 0.5) / 2 + 0.5)
        if (ballots.signs @ roles.is_ordinary) @ (probability - 0.5) < 0:
            # Most votes would be wrong: a rare class left too little covariance for the start to have the right sign.
            probability, accuracy = refine(ballots, roles, _counted_start(ballots, roles))
    return overrule_only_with_cause(ballots, roles, probability), accuracy


def _spectral(ballots: Ballots) -> tuple[Floats, Floats]:
    """Return each item's weighted share of yes and each voter's balanced accuracy."""
    skill = ballots.skill(_MAX_RANK)
    if not skill.any():
        raise NoEstimate("No estimate of reliability: the voters agree no more often than chance would have them.")
    share_of_yes = ballots.weighted_vote(skill + _BASE_WEIGHT * skill.max())
    # u is sqrt(1 - b^2) * (2 * balanced accuracy - 1), where b is the mean of the true signs.
    label_deviation = max(np.sign(share_of_yes - 0.5).std(), 1e-6)
    accuracy = 0.5 + np.clip(skill / label_deviation, -1, 1) / 2
    return share_of_yes, accuracy


def _counted_start(ballots: Ballots, roles: Roles) -> Floats:
    """Each item's probability of yes from a count of its votes, drawn towards the commoner class."""
    lead = ballots.signs @ ~roles.is_constant
    yes_count = expit(VOTE_LOG_ODDS * lead[ballots.has_votes]).sum()
    prior = (yes_count + 1) / (ballots.has_votes.sum() + 2)
    return expit(VOTE_LOG_ODDS * (lead + logit(prior)))


def _refuse_too_few_voters(ballots: Ballots, has_selective: bool) -> None:
    need = "No estimate of reliability: it takes three voters"
    voting = np.count_nonzero(ballots.counts)
    if voting < MIN_VOTERS:
        raise NoEstimate(f"{need}, not {voting}.")
    if has_selective:
        return
    varying = np.count_nonzero(ballots.variances)
    if varying < MIN_VOTERS:
        raise NoEstimate(f"{need} who each vote both ways, not {varying}.")
    comparable = np.count_nonzero(ballots.comparable)
    if comparable < MIN_VOTERS:
        raise NoEstimate(f"{need} who share items with one another, not {comparable}.")


def _voter_notes(ballots: Ballots, is_selective: NDArray[np.bool_], names: Sequence[str] | None) -> list[str]:
    """Name the voters who choose their items, and those who have no estimate."""
    constant = (ballots.counts > 0) & (ballots.variances == 0)
    alone = (ballots.variances > 0) & ~ballots.comparable
    groups = {
        "Weighed by which items they vote on, as they keep to one side": is_selective,
        "No estimate for a voter who never varies": constant & ~is_selective,
        "No estimate for a voter who shares no item with another who varies": alone & ~is_selective,
    }
    return [f"{heading}: {_listed(group, names)}." for heading, group in groups.items() if group.any()]


def _bloc_notes(blocs: Blocs, names: Sequence[str] | None) -> list[str]:
    """Name the members of the largest blocs."""
    sizes = np.bincount(blocs.of_voter)
    merged_count = np.count_nonzero(sizes > 1)
    largest_first = np.argsort(-sizes, kind="stable")[:merged_count]
    notes = []
    for bloc in largest_first[:_MAX_NAMED]:
        notes.append(f"Counted as one voter, as they move as one: {_listed(blocs.of_voter == bloc, names)}.")
    if merged_count > _MAX_NAMED:
        notes.append(f"{merged_count - _MAX_NAMED:,} more groups were each counted as one voter.")
    return notes


def _listed(chosen: NDArray[np.bool_], names: Sequence[str] | None) -> str:
    """The names of the first few chosen voters, and the number of the rest."""
    named = [names[code] if names else f"voter {code}" for code in np.flatnonzero(chosen).tolist()]
    return first_few(named, _MAX_NAMED)
